"""Which words, emoticons, link hosts and name characters each user has."""

from typing import Annotated, Any

import numpy as np
import pyarrow.compute as pc
from pydantic import Field
from scipy.sparse import hstack

from socialbench.core.arrays import Floats, Ints, Sparse, count_pairs, divide
from socialbench.core.settings import Search, Settings
from socialbench.problems.attributes import AttributeProblem, Network
from socialbench.text.chunks import as_arrow, distinct

from .per_network import per_network
from .user_tokens import user_tokens

KINDS = ("words", "emoticons", "links", "name")
_HOST = r"^(?:https?://)?(?:www\.)?(?P<host>[^/?#:]*)"


class PresenceSettings(Settings):
    words: Annotated[int, Search(1000, 100_000, log=True)] = Field(default=10_000, ge=1)
    """How many words chi-square keeps."""


def presence_block(problem: AttributeProblem, kind: str, words: int) -> Sparse:
    """Users by the features of one kind that any training user has. Words are selected by chi-square."""
    matrix, names = _presence(problem.network)[kind]
    members = count_pairs(problem.labels, problem.train, (len(problem.classes), matrix.shape[0]))
    by_class = members @ matrix
    seen = np.flatnonzero(by_class.sum(axis=0))
    if kind == "words" and len(seen) > words:
        scores = _chi_square(by_class, members.sum(axis=1))[seen].round(9)
        least = np.partition(scores, -words)[-words]
        # Ties go by spelling, so that no other user's text can move them.
        tied = _by_name(seen[scores == least], names)
        seen = np.append(seen[scores > least], tied)[:words]
    return matrix[:, _by_name(seen, names)]


def presence(problem: AttributeProblem, words: int) -> Sparse:
    return hstack([presence_block(problem, kind, words) for kind in KINDS], format="csr")


def _chi_square(by_class: Sparse, sizes: Any) -> Floats:
    """scikit-learn's statistic for each column, without its p-values and its dense table."""
    totals = by_class.sum(axis=0)
    return divide(divide(sizes.sum(), sizes, 0.0) @ by_class.power(2), totals, 0.0) - totals


def _by_name(columns: Ints, names: Any) -> Ints:
    return np.asarray(columns[pc.sort_indices(names.take(columns))])


@per_network
def _presence(network: Network) -> dict[str, tuple[Sparse, Any]]:
    """For each kind, users by features, and the features' names as an Arrow array."""
    tokens = user_tokens(network)
    counts, posts = tokens.counts(), tokens.by_post
    words, emoticons, links = (
        np.flatnonzero(posts.are(*kinds))
        for kinds in (("word", "hashtag", "mention"), ("emoticon",), ("link",))
    )
    hosts = pc.extract_regex(pc.ascii_lower(posts.tokens.take(links)), _HOST).field("host")
    has_host, host_names = _indicator(links, hosts, counts.shape[1])
    names = [name.lower() for name in network.names]
    owners = np.repeat(np.arange(len(names)), [len(name) for name in names])
    blocks = {
        "words": (counts[:, words], posts.tokens.take(words)),
        "emoticons": (counts[:, emoticons], posts.tokens.take(emoticons)),
        "links": (counts @ has_host, host_names),
        "name": _indicator(owners, as_arrow([char.strip() for char in "".join(names)]), len(names)),
    }
    return {kind: (block.sign(), features) for kind, (block, features) in blocks.items()}


def _indicator(rows: Ints, features: Any, height: int) -> tuple[Sparse, Any]:
    """A column for each distinct feature, and their names. That of "" stays empty."""
    names, numbers = distinct(features)
    return count_pairs(rows, np.where(pc.equal(features, ""), -1, numbers), (height, len(names))), names
