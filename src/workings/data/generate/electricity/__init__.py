"""Generated electricity problems: circuits and appliances that are built and solved, and model-written families."""
