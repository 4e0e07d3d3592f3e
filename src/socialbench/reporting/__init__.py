"""Leaderboards, comparisons and claims, from records alone."""
