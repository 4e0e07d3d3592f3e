"""What the interest methods share."""
