"""Getting a named dataset: its files, checked by digest, and its corpus, converted once."""
