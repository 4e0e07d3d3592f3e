"""Datasets, suites and the papers' claims."""
