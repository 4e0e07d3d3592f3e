"""The hashtag methods' inner loops, compiled with numba."""
