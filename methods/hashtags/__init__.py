"""Methods that recommend hashtags."""
