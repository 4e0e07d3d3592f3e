"""The one shape that all data takes, and the readers that bring users' files into it."""

from socialbench.corpus.folder import read_corpus
from socialbench.corpus.tables import Corpus

__all__ = ["Corpus", "read_corpus"]
