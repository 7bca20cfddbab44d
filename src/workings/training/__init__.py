"""The one training loop, run folders, evaluation and export. Everything here needs torch."""
