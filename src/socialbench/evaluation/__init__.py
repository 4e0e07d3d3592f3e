"""The one evaluator. It alone sees the truth."""
