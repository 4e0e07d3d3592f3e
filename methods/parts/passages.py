"""Every user's frequent tokens, as the models of word and paragraph vectors read them."""

from dataclasses import dataclass

import numpy as np

from socialbench.arrays import Ints, Ragged
from socialbench.problems.attributes import Network

from .user_tokens import END_OF_POST, user_tokens


@dataclass(frozen=True, eq=False)
class Passages:
    """Words are numbered from 0, in the order of `counts`."""

    counts: Ints
    by_user: Ragged
    by_post: Ragged


def frequent_words(network: Network, min_count: int) -> Passages:
    tokens = user_tokens(network)
    values = tokens.numbers.values
    # The last place, which is never counted, is END_OF_POST's.
    counts = np.bincount(values[values != END_OF_POST], minlength=len(tokens.vocabulary) + 1)
    is_frequent = counts >= min_count
    is_kept = is_frequent[values]
    words, kept_before = (np.cumsum(is_frequent) - 1)[values[is_kept]], np.append(0, np.cumsum(is_kept))
    post_offsets = np.append(0, kept_before[np.flatnonzero(values == END_OF_POST)])
    return Passages(
        counts[is_frequent], Ragged(words, kept_before[tokens.numbers.offsets]), Ragged(words, post_offsets)
    )
