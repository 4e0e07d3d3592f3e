"""Downloading a public dataset's files, and checking them against their digest."""
