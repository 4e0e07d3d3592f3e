"""What every other package builds on: the method interface, settings, array types and display."""
