"""What the attribute methods that are torch models share."""
