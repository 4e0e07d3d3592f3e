"""What the four methods named fusion are made of."""
