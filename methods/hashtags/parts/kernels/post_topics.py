"""Collapsed Gibbs sampling of one topic for each post, from its author, words and tags."""

from typing import NamedTuple

import numpy as np

from socialbench.core.arrays import Floats, Ints

from ....parts.kernels.compiled import inlined, kernel
from ....parts.kernels.sampling import State, below


class Tokens(NamedTuple):
    """One kind of token, and how often each topic has each."""

    values: Ints
    offsets: Ints
    counts: Floats
    """Kinds by topics."""
    totals: Floats
    prior: float


@kernel
def sweep(
    topic: Ints, author: Ints, mixes: Floats, alpha: float, words: Tokens, tags: Tokens, state: State
) -> None:
    """A post whose `topic` is -1 is placed for the first time. `mixes` counts authors by topics."""
    weights = np.empty(mixes.shape[1])
    for post in range(len(topic)):
        if topic[post] >= 0:
            mixes[author[post], topic[post]] -= 1
            _count(words, post, topic[post], -1.0)
            _count(tags, post, topic[post], -1.0)
        for k in range(len(weights)):
            weights[k] = mixes[author[post], k] + alpha
        _weigh(words, post, weights)
        _weigh(tags, post, weights)
        chosen, left = 0, below(state, 2**32) / 2**32 * weights.sum()
        while chosen < len(weights) - 1 and left >= weights[chosen]:
            left -= weights[chosen]
            chosen += 1
        topic[post] = chosen
        mixes[author[post], chosen] += 1
        _count(words, post, chosen, 1.0)
        _count(tags, post, chosen, 1.0)


@inlined
def _count(tokens: Tokens, post: int, topic: int, change: float) -> None:
    for place in range(tokens.offsets[post], tokens.offsets[post + 1]):
        tokens.counts[tokens.values[place], topic] += change
        tokens.totals[topic] += change


@inlined
def _weigh(tokens: Tokens, post: int, weights: Floats) -> None:
    """A post has each token once."""
    start, totals, prior = tokens.offsets[post], tokens.totals, tokens.prior
    for place in range(start, tokens.offsets[post + 1]):
        counts, before = tokens.counts[tokens.values[place]], prior * len(tokens.counts) + place - start
        for k in range(len(weights)):
            weights[k] *= (counts[k] + prior) / (totals[k] + before)
        if (place - start) % 16 == 15:
            # A long post would round every weight to zero.
            weights /= weights.max()
    weights /= weights.max()
