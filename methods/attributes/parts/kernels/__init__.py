"""The attribute methods' inner loops, compiled with numba."""
