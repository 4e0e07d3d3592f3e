"""What is computed or downloaded once and kept on disk, and the digests that name it."""
