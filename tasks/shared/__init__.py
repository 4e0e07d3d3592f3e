"""What the tasks of two or more families use."""
