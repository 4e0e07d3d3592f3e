"""What the two gensim methods share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec
from pydantic import Field

from socialbench.arrays import Ints
from socialbench.digests import digest_arrays
from socialbench.problems.attributes import Network
from socialbench.progress import bar
from socialbench.settings import Search, Settings

from .user_tokens import END_OF_POST, user_tokens

# gensim silently drops whatever follows a text's 10,000th token.
_LONGEST_TEXT = 10_000


class TextEmbeddingSettings(Settings):
    dimensions: Annotated[int, Search(50, 300, log=True)] = Field(default=100, ge=1, le=4096)
    """The length of a vector."""
    window: Annotated[int, Search(2, 10)] = Field(default=5, ge=1, le=10_000)
    """The farthest that a context reaches on either side."""
    epochs: Annotated[int, Search(2, 30, log=True)] = Field(default=5, ge=1)
    """Passes over the text."""
    min_count: Annotated[int, Search(1, 20, log=True)] = Field(default=5, ge=1)
    """Rarer tokens are left out."""
    threads: int = Field(default=1, ge=1, le=1024)
    """More threads are faster, but only one repeats exactly."""


def digest_texts(network: Network) -> str:
    return digest_arrays([network.posts.user, network.posts.text, np.array([len(network)])])


class Passages:
    """Every user's frequent tokens in pieces that gensim reads whole: by post, or by user."""

    def __init__(self, network: Network, min_count: int) -> None:
        tokens = user_tokens(network)
        self._numbers = tokens.numbers
        counts = np.bincount(
            tokens.numbers.values[tokens.numbers.values >= 0], minlength=len(tokens.vocabulary)
        )
        self.frequent: Ints = np.flatnonzero(counts >= min_count)
        # Words as text, because gensim takes an integer key for a position. The last name is END_OF_POST's.
        self.names = np.full(len(counts) + 1, "", object)
        self.names[self.frequent] = self.frequent.astype(str)

    def by_user(self) -> Iterator[tuple[int, list[str]]]:
        for user in range(len(self._numbers)):
            yield from ((user, piece) for piece in self._pieces(self._numbers[user]))

    def by_post(self) -> Iterator[list[str]]:
        values = self._numbers.values
        for post in np.split(values, np.flatnonzero(values == END_OF_POST)):
            yield from self._pieces(post)

    def _pieces(self, numbers: Ints) -> list[list[str]]:
        words = list(filter(None, self.names[numbers].tolist()))
        return [words[start : start + _LONGEST_TEXT] for start in range(0, len(words), _LONGEST_TEXT)]


@contextmanager
def gensim_options(settings: TextEmbeddingSettings, seed: int) -> Iterator[dict[str, Any]]:
    """Hierarchical softmax, as in the source, with a progress bar for the block."""
    with bar("Embedding text", settings.epochs) as advance:
        yield {
            "vector_size": settings.dimensions,
            "window": settings.window,
            "epochs": settings.epochs,
            "workers": settings.threads,
            "seed": seed,
            "min_count": 1,
            "hs": 1,
            "negative": 0,
            "callbacks": [_EachEpoch(advance)],
        }


class _EachEpoch(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, advance: Callable[[float], None]) -> None:
        self._advance = advance

    def on_epoch_end(self, _model: object) -> None:
        self._advance(1)
