"""Which words, emoticons, link hosts and name characters each user has."""

import re
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import hstack
from sklearn.feature_selection import chi2

from socialbench.core.arrays import Ints, Sparse, count_pairs
from socialbench.core.settings import Search, Settings
from socialbench.problems.attributes import AttributeProblem, Network

from .per_network import per_network
from .user_tokens import user_tokens

KINDS = ("words", "emoticons", "links", "name")
_HOST = re.compile(r"(?:https?://)?(?:www\.)?([^/?#:]*)")


class PresenceSettings(Settings):
    words: Annotated[int, Search(1000, 100_000, log=True)] = Field(default=10_000, ge=1)
    """How many words chi-square keeps."""


def presence_block(problem: AttributeProblem, kind: str, words: int) -> Sparse:
    """Users by the features of one kind that any training user has. Words are selected by chi-square."""
    matrix = _presence(problem.network)[kind]
    train = matrix[problem.train]
    seen = np.flatnonzero(train.sum(axis=0))
    return matrix[:, _top_chi2(train[:, seen], problem.labels, words, seen) if kind == "words" else seen]


def presence(problem: AttributeProblem, words: int) -> Sparse:
    return hstack([presence_block(problem, kind, words) for kind in KINDS], format="csr")


def _top_chi2(train: Sparse, labels: Ints, count: int, columns: Ints) -> Ints:
    # No column here is all zeros, which chi2 would score NaN.
    if len(columns) <= count:
        return columns
    return columns[np.sort(np.argsort(-chi2(train, labels)[0].round(9), kind="stable")[:count])]


@per_network
def _presence(network: Network) -> dict[str, Sparse]:
    tokens = user_tokens(network)
    counts = tokens.numbers.counts(len(tokens.vocabulary))
    kinds = tokens.vocabulary.items()
    features = {
        "words": [token if kind in ("word", "hashtag", "mention") else "" for token, kind in kinds],
        "emoticons": [token if kind == "emoticon" else "" for token, kind in kinds],
        "links": [_host(token) if kind == "link" else "" for token, kind in kinds],
    }
    rows = np.arange(len(kinds))
    blocks = {name: counts @ _indicator(rows, keys, len(rows)) for name, keys in features.items()}
    names = [name.lower() for name in network.names]
    owners = np.repeat(np.arange(len(names)), [len(name) for name in names])
    blocks["name"] = _indicator(owners, [char.strip() for char in "".join(names)], len(names))
    return {name: block.sign() for name, block in blocks.items()}


def _indicator(rows: Ints, features: Sequence[str], height: int) -> Sparse:
    """A column for each distinct feature but "", sorted, so that no other user's text can move a tie."""
    columns = {feature: column for column, feature in enumerate(sorted(set(features) - {""}))}
    numbers = np.array([columns.get(feature, -1) for feature in features], np.int64)
    return count_pairs(rows, numbers, (height, len(columns)))


def _host(link: str) -> str:
    host = _HOST.match(link.lower())
    return host[1] if host else ""
