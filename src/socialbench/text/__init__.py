"""One way to read Chinese, English and Spanish posts."""
