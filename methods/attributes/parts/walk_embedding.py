"""DeepWalk, from a graph to its vectors, with or without labels."""

from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from socialbench.cache.representations import cached_vectors
from socialbench.core.arrays import Floats, Ints, Sparse
from socialbench.core.settings import Search
from socialbench.problems.attributes import Network

from ...parts.kernels.sampling import State, new_state
from ...parts.kernels.simd import zero_matrix
from .graph import GraphSettings, digest_graph, undirected
from .kernels.alias import alias_table
from .kernels.huffman import huffman_tree
from .kernels.sgd import batches_per_epoch, fill_at_random, run_sgd
from .kernels.walks import LabelLoss, cbow, random_walks, skip_gram, with_label_tokens
from .per_network import per_network

_OTHER_WALKS = 2**30


class WalkSettings(GraphSettings):
    model: Literal["skip-gram", "cbow"] = "skip-gram"
    """Skip-gram with negative sampling, or the source's CBOW with hierarchical softmax."""
    dimensions: Annotated[int, Search(32, 256, log=True)] = Field(default=100, ge=1, le=4096)
    """The length of a vector."""
    walks: Annotated[int, Search(5, 80, log=True)] = Field(default=10, ge=1)
    """Walks from each user."""
    length: Annotated[int, Search(10, 80)] = Field(default=40, ge=2, le=10_000)
    """Users in a walk."""
    window: Annotated[int, Search(2, 10)] = Field(default=5, ge=1, le=10_000)
    """The farthest that a context reaches on either side. Each draws its own reach, as in word2vec."""
    negatives: int = Field(default=5, ge=1, le=100)
    """Negative samples for each pair, in skip-gram."""
    rate: Annotated[float, Search(0.005, 0.05, log=True)] = Field(default=0.025, gt=0, le=1)
    """The first learning rate. It decays linearly."""


class LabelWalkSettings(WalkSettings):
    label_walks: int | None = Field(default=3, ge=1)
    """In skip-gram, training goes on from deepwalk's vectors, for this many more walks from each user, with
    labels. With none, and in CBOW, it starts anew and all `walks` have labels, as in the source."""

    @model_validator(mode="after")
    def _label_walks_are_used(self) -> Self:
        if self.model == "cbow" and self.label_walks is not None and self.is_changed("label_walks"):
            raise ValueError("label_walks needs model=skip-gram")
        return self


def deepwalk_vectors(network: Network, settings: WalkSettings, seed: int) -> Floats:
    """The label-free vectors. The settings of whatever classifies them are no part of the cache's key."""
    return _deepwalk_vectors(network, settings.only(WalkSettings), seed)


@per_network
def _deepwalk_vectors(network: Network, settings: WalkSettings, seed: int) -> Floats:
    return _vectors(
        _label_free_weights(network, settings, seed), undirected(network, settings.hops), settings
    )


def label_aware_vectors(
    network: Network,
    settings: LabelWalkSettings,
    seed: int,
    tokens: Ints | None = None,
    loss: LabelLoss | None = None,
) -> Floats:
    """The arguments are those of `embed_walks`."""
    graph = undirected(network, settings.hops)
    if settings.label_walks is None or settings.model == "cbow":
        return embed_walks(graph, settings, seed, tokens, loss)
    start = _shared_weights(network, settings.only(WalkSettings), seed)
    if loss:
        # The labels then weigh as much in all as if each of the first walks had had them.
        loss = loss._replace(weight=loss.weight * settings.walks / settings.label_walks)
    further = settings.model_copy(update={"walks": settings.label_walks})
    return _vectors(_train(graph, further, seed ^ _OTHER_WALKS, tokens, loss, start), graph, settings)


def embed_walks(
    graph: Sparse,
    settings: WalkSettings,
    seed: int,
    tokens: Ints | None = None,
    loss: LabelLoss | None = None,
) -> Floats:
    """Nodes by dimensions, from a symmetric graph whose weights are not used. An isolated node gets zeros.

    `tokens` has each node's class or -1, to be put into the walks beside it.
    """
    return _vectors(_train(graph, settings, seed, tokens, loss), graph, settings)


def _label_free_weights(network: Network, settings: WalkSettings, seed: int) -> Floats:
    graph = undirected(network, settings.hops)
    return cached_vectors(
        lambda: _train(graph, settings, seed), digest_graph(graph), settings.model_dump(), seed
    )


_shared_weights = per_network(_label_free_weights)


def _train(
    graph: Sparse,
    settings: WalkSettings,
    seed: int,
    tokens: Ints | None = None,
    loss: LabelLoss | None = None,
    start: Floats | None = None,
) -> Floats:
    """The nodes' input vectors, then their output vectors. `start` is an earlier result, to go on from."""
    nodes, dimensions = graph.shape[0], settings.dimensions
    if not graph.nnz:
        return np.zeros((2, nodes, dimensions), np.float32)
    # A long walk visits each node in proportion to its degree, so nothing has to be counted.
    frequency = np.diff(graph.indptr).astype(float)
    if tokens is not None:
        frequency = np.append(frequency, np.bincount(tokens[tokens >= 0], frequency[tokens >= 0]))
    loss = loss or LabelLoss(np.empty(0, np.int64), 0, 0.0)
    rows = len(frequency) + loss.classes
    weights = zero_matrix(2 * rows, dimensions).reshape(2, rows, -1)
    inputs, outputs = weights
    fill_at_random(inputs[: len(frequency)], dimensions, seed)
    if start is not None:
        weights[:, :nodes, :dimensions] = start
    if settings.model == "skip-gram":
        learn = partial(skip_gram, inputs, outputs, alias_table(frequency**0.75), settings.negatives)
    else:
        learn = partial(cbow, inputs, outputs, huffman_tree(np.maximum(frequency, 1)))
    walks = _Walks(graph, settings, seed)

    def train(batch: int, rate: float) -> None:
        state = new_state(seed, batch)
        walked = walks.batch(batch, state)
        walked = walked if tokens is None else with_label_tokens(walked, tokens)
        learn(walked, settings.window, loss, rate, state)

    run_sgd(train, len(walks), settings.rate, settings.threads, inputs)
    return weights[:, :nodes, :dimensions]


def _vectors(weights: Floats, graph: Sparse, settings: WalkSettings) -> Floats:
    """It overwrites the weights."""
    (vectors, contexts), is_isolated = weights, np.diff(graph.indptr) == 0
    if settings.model == "skip-gram" and graph.nnz:
        # On an undirected graph a node's two vectors play the same part, and their mean has less noise.
        # Their common offsets are opposite, and would cancel what tells connected nodes from isolated ones.
        contexts -= contexts.sum(axis=0, dtype=float) / np.count_nonzero(~is_isolated)
        vectors += contexts
        vectors /= 2
    vectors[is_isolated] = 0
    return np.asarray(vectors)


class _Walks:
    """All the walks, in batches that are made when asked for and never kept."""

    def __init__(self, graph: Sparse, settings: WalkSettings, seed: int) -> None:
        self._graph = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)
        self._settings = settings
        starts = np.random.RandomState(seed).permutation(np.flatnonzero(np.diff(graph.indptr)))
        parts = batches_per_epoch(len(starts) * settings.length, settings.walks)
        self._starts = np.array_split(starts, min(parts, len(starts)))

    def __len__(self) -> int:
        return self._settings.walks * len(self._starts)

    def batch(self, number: int, state: State) -> Ints:
        starts = self._starts[number % len(self._starts)]
        return random_walks(*self._graph, starts, self._settings.length, state)
