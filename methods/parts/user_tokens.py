"""Every user's posts as token numbers."""

from array import array
from dataclasses import dataclass

import numpy as np

from socialbench.arrays import Ragged
from socialbench.problems.attributes import Network
from socialbench.progress import track
from socialbench.text.tokens import Token, scan

from .sharing import per_network

END_OF_POST = -1


@dataclass(frozen=True, eq=False)
class UserTokens:
    vocabulary: list[Token]
    numbers: Ragged
    """For each user, positions in the vocabulary, with `END_OF_POST` after each post."""


class _Vocabulary(dict[Token, int]):
    def __missing__(self, token: Token) -> int:
        return self.setdefault(token, len(self))


@per_network
def user_tokens(network: Network) -> UserTokens:
    vocabulary, numbers, offsets = _Vocabulary(), array("q"), [0]
    for texts in track(network.texts, "Tokenising"):
        for text in texts:
            numbers.extend(map(vocabulary.__getitem__, scan(text)))
            numbers.append(END_OF_POST)
        offsets.append(len(numbers))
    return UserTokens(list(vocabulary), Ragged(np.array(numbers, np.int64), np.array(offsets)))
