"""Datasets: the registry and its readers, audits, accuracy, and generated problems."""
