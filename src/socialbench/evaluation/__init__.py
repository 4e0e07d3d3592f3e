"""What a task and a family implement, and the one evaluator, which alone sees the truth."""
