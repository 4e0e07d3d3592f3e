"""Every user's posts as token numbers, or as code points."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

import numpy as np

from socialbench.core.arrays import Ints, Ragged
from socialbench.core.progress import track
from socialbench.problems.attributes import Network
from socialbench.text.tokens import TokenKind, scan, split_chunks

from .per_network import per_network

END_OF_POST = -1
_END = array("i", [END_OF_POST]).tobytes()


@dataclass(frozen=True, eq=False)
class UserTokens:
    vocabulary: dict[str, TokenKind]
    numbers: Ragged
    """For each user, positions in the vocabulary, with `END_OF_POST` after each post."""


class _PackedStretches(dict[str, bytes]):
    """Each distinct stretch is scanned once. Its numbers are bytes, which join at the speed of C."""

    def __init__(self) -> None:
        self.kinds: dict[str, TokenKind] = {}
        self._numbers: dict[str, int] = {}

    def __missing__(self, stretch: str) -> bytes:
        tokens = scan(stretch)
        self.kinds.update(tokens)
        numbers = [self._numbers.setdefault(token, len(self._numbers)) for token, _ in tokens]
        return self.setdefault(stretch, array("i", numbers).tobytes())


@per_network
def user_tokens(network: Network) -> UserTokens:
    packed = _PackedStretches()
    users = [
        b"".join(b"".join(map(packed.__getitem__, split_chunks(text))) + _END for text in texts)
        for texts in track(network.texts, "Tokenising")
    ]
    numbers = np.frombuffer(b"".join(users), np.intc).astype(np.int64)
    return UserTokens(packed.kinds, Ragged(numbers, np.cumsum([0, *map(len, users)]) // len(_END)))


def code_points(users: Iterable[list[str]], spell: Callable[[str], str] = str) -> Ragged:
    """The characters of each user's texts, with `END_OF_POST` between them."""
    texts = [spell("\n".join(" ".join(text.split()) for text in posts)) for posts in users]
    offsets = np.cumsum([0, *map(len, texts)])
    points = np.empty(offsets[-1], np.int32)
    for start, text in zip(offsets, texts, strict=False):
        chars = np.frombuffer(text.encode("utf-32-le"), "<i4")
        points[start : start + len(chars)] = np.where(chars == ord("\n"), END_OF_POST, chars)
    return Ragged(cast("Ints", points), offsets)


@dataclass(frozen=True, eq=False)
class FrequentWords:
    """The posts without their rare words. The others are numbered from 0, in the order of `counts`."""

    counts: Ints
    by_user: Ragged
    by_post: Ragged


def frequent_words(network: Network, min_count: int) -> FrequentWords:
    tokens = user_tokens(network)
    values = tokens.numbers.values
    # The last place, which is never counted, is END_OF_POST's.
    counts = np.bincount(values[values != END_OF_POST], minlength=len(tokens.vocabulary) + 1)
    is_frequent = counts >= min_count
    is_kept = is_frequent[values]
    words, kept_before = (np.cumsum(is_frequent) - 1)[values[is_kept]], np.append(0, np.cumsum(is_kept))
    post_offsets = np.append(0, kept_before[np.flatnonzero(values == END_OF_POST)])
    by_user = Ragged(words, kept_before[tokens.numbers.offsets])
    return FrequentWords(counts[is_frequent], by_user, Ragged(words, post_offsets))
