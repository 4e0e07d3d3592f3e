"""Frames and sound from users' videos."""
