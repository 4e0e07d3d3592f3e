"""Tasks: each splits a corpus into problems and their truth."""
