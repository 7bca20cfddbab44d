"""From a problem to a solution: search, checks, confidence and steps. Nothing here imports torch."""
