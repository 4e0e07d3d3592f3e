"""What the click models share."""
