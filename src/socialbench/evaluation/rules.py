"""The version of the evaluation rules."""

RULES = 2
"""Raise this when a metric, or what a task gives to methods, changes: older runs then rank apart."""
