"""What the methods of two or more families share."""
