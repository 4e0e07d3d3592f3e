"""Inner loops, compiled by numba. They know arrays, and nothing of problems or settings."""
