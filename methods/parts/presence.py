"""Which words, emoticons, link hosts and name characters each user has."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_selection import chi2

from socialbench.arrays import Ints, Sparse, count_pairs
from socialbench.problems.attributes import AttributeProblem, Network

from .sharing import per_network
from .user_tokens import user_tokens

_HOST = re.compile(r"(?:https?://)?(?:www\.)?([^/?#:]*)")


def presence_blocks(problem: AttributeProblem, words: int) -> dict[str, Sparse]:
    """Users by features for each kind. Only features of training users count, and of words only the best."""
    blocks = {}
    for name, matrix in _presence(problem.network).items():
        train = matrix[problem.train]
        seen = np.flatnonzero(train.sum(axis=0))
        blocks[name] = matrix[
            :, _best(train[:, seen], problem.labels, words, seen) if name == "words" else seen
        ]
    return blocks


def joined(blocks: dict[str, Sparse]) -> Sparse:
    return hstack(list(blocks.values()), format="csr")


def _best(train: Sparse, labels: Ints, count: int, columns: Ints) -> Ints:
    # No column here is all zeros, which chi2 would score NaN.
    if len(columns) <= count:
        return columns
    return columns[np.sort(np.argsort(-chi2(train, labels)[0].round(9), kind="stable")[:count])]


@per_network
def _presence(network: Network) -> dict[str, Sparse]:
    tokens = user_tokens(network)
    counts = tokens.numbers.counts(len(tokens.vocabulary))
    features = {
        "words": [t.text if t.kind in ("word", "hashtag", "mention") else "" for t in tokens.vocabulary],
        "emoticons": [t.text if t.kind == "emoticon" else "" for t in tokens.vocabulary],
        "links": [_host(t.text) if t.kind == "link" else "" for t in tokens.vocabulary],
    }
    blocks = {name: counts @ _indicator(np.arange(len(own)), own, len(own)) for name, own in features.items()}
    names = [name.lower() for name in network.names]
    owners = np.repeat(np.arange(len(names)), [len(name) for name in names])
    blocks["name"] = _indicator(owners, [char.strip() for char in "".join(names)], len(names))
    return {name: block.sign() for name, block in blocks.items()}


def _indicator(rows: Ints, features: Sequence[str], height: int) -> Sparse:
    """Rows by the distinct features, "" aside. They are sorted, so no other user's text moves a tie."""
    columns = {feature: column for column, feature in enumerate(sorted(set(features) - {""}))}
    return count_pairs(
        rows, np.array([columns.get(f, -1) for f in features], np.int64), (height, len(columns))
    )


def _host(link: str) -> str:
    host = _HOST.match(link.lower())
    return host[1] if host else ""
