"""Every user's posts as token numbers."""

from array import array
from dataclasses import dataclass

import numpy as np

from socialbench.arrays import Ragged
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
