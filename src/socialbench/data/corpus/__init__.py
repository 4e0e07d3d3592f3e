"""The `Corpus` type that all data is converted to: its schema, validation and labels."""

from socialbench.data.corpus.tables import Corpus

__all__ = ["Corpus"]
