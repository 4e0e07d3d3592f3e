"""What the attribute methods share."""
