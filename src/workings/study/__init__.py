"""Runs a grid of solvers, datasets, folds and seeds, and reports on it."""
