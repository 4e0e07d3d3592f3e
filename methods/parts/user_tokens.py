"""Every user's posts as numbers: of tokens, or of characters."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

import numpy as np

from socialbench.arrays import Ints, Ragged
from socialbench.problems.attributes import Network
from socialbench.progress import track
from socialbench.text.tokens import Kind, scan, stretches

from .sharing import per_network

END_OF_POST = -1
_END = array("i", [END_OF_POST]).tobytes()


@dataclass(frozen=True, eq=False)
class UserTokens:
    vocabulary: dict[str, Kind]
    numbers: Ragged
    """For each user, positions in the vocabulary, with `END_OF_POST` after each post."""


class _PackedStretches(dict[str, bytes]):
    """Each distinct stretch is scanned once. Its numbers are bytes, which join at the speed of C."""

    def __init__(self) -> None:
        self.kinds: dict[str, Kind] = {}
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
        b"".join(b"".join(map(packed.__getitem__, stretches(text))) + _END for text in texts)
        for texts in track(network.texts, "Tokenising")
    ]
    numbers = np.frombuffer(b"".join(users), np.intc).astype(np.int64)
    return UserTokens(packed.kinds, Ragged(numbers, np.cumsum([0, *map(len, users)]) // len(_END)))


def code_points(users: Iterable[list[str]], spell: Callable[[str], str] = str) -> Ragged:
    """The characters of each user's texts, with `END_OF_POST` between them."""
    texts = [spell("\n".join(" ".join(text.split()) for text in own)) for own in users]
    offsets = np.cumsum([0, *map(len, texts)])
    points = np.empty(offsets[-1], np.int32)
    for start, text in zip(offsets, texts, strict=False):
        own = np.frombuffer(text.encode("utf-32-le"), "<i4")
        points[start : start + len(own)] = np.where(own == ord("\n"), END_OF_POST, own)
    return Ragged(cast("Ints", points), offsets)
