"""Random walks, and the two word2vec models that learn from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints

from ....parts.kernels.compiled import inlined, kernel
from ....parts.kernels.sampling import State, below
from ....parts.kernels.simd import Matrix
from .alias import AliasTable, draw
from .huffman import MAX_DEPTH, set_path
from .sgd import Targets, add_target, new_targets, prefetch_row, step, step_mean

POOL = 3
"""The pool holds this many times the negatives of one pair. A smaller one is too noisy, and loses F1."""


class LabelLoss(NamedTuple):
    """Each class has a row at the end of the output vectors. With no classes there is no such loss."""

    labels: Ints
    """Each node's class, or -1."""
    classes: int
    weight: float


@kernel
def random_walks(
    offsets: Ints, neighbours: NDArray[np.int32], starts: Ints, length: int, state: State
) -> Ints:
    """One walk from each start, which must have a neighbour."""
    walks = np.empty((len(starts), length), np.int64)
    for walk in range(len(starts)):
        walks[walk, 0] = starts[walk]
    # Step by step across the walks, so that on a large graph their cache misses overlap.
    for position in range(1, length):
        for walk in range(len(starts)):
            node = walks[walk, position - 1]
            walks[walk, position] = offsets[node] + below(state, offsets[node + 1] - offsets[node])
        for walk in range(len(starts)):
            walks[walk, position] = neighbours[walks[walk, position]]
    return walks


@kernel
def with_label_tokens(walks: Ints, labels: Ints) -> Ints:
    """After each labelled node comes the token len(labels) + its class. Rows end in -1s."""
    tokens = np.full((len(walks), 2 * walks.shape[1]), -1, np.int64)
    for walk in range(len(walks)):
        filled = 0
        for node in walks[walk]:
            tokens[walk, filled] = node
            filled += 1
            if labels[node] >= 0:
                tokens[walk, filled] = len(labels) + labels[node]
                filled += 1
    return tokens


@kernel
def skip_gram(
    inputs: Matrix, outputs: Matrix, noise: AliasTable, negatives: int,
    walks: Ints, window: int, loss: LabelLoss, rate: float, state: State,
) -> None:  # fmt: skip
    """Each token's vector predicts the tokens in its window, and their labels, against noise.

    word2vec draws new negatives for each pair. Here all pairs share a rolling pool, weighted so that the
    expected gradient is the same. That is far less arithmetic, on rows that are already in the cache.
    """
    pool = POOL * negatives
    drawn = np.empty(walks.shape[1] + pool, np.int64)
    targets, votes = new_targets(2 * window + pool + loss.classes), np.zeros(loss.classes)
    for walk in range(len(walks)):
        length = _length(walks, walk)
        for index in range(length + pool):
            drawn[index] = draw(state, noise)
        for centre in range(length):
            prefetch_row(outputs, drawn[centre + pool])
            if walk + 1 < len(walks) and walks[walk + 1, centre] >= 0:
                prefetch_row(inputs, walks[walk + 1, centre])
                prefetch_row(outputs, walks[walk + 1, centre])
            reach, count = 1 + below(state, window), 0
            for position in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if position != centre:
                    count = add_target(targets, count, walks[walk, position], 1, 1)
            pairs = count
            for index in range(centre, centre + pool):
                count = add_target(targets, count, drawn[index], 0, pairs / POOL)
            if loss.classes:
                for pair in range(pairs):
                    _vote(votes, loss, targets.rows[pair])
                count = _add_label_targets(targets, count, votes, loss, len(outputs))
            step(inputs, walks[walk, centre], outputs, targets, count, rate)


@kernel
def cbow(
    inputs: Matrix, outputs: Matrix, tree: Ints,
    walks: Ints, window: int, loss: LabelLoss, rate: float, state: State,
) -> None:  # fmt: skip
    """The mean of a window's vectors predicts its centre, down the Huffman tree, and the centre's label."""
    mean, context = np.zeros((2, inputs.shape[1]), np.float32), np.empty(2 * window, np.int64)
    targets, votes = new_targets(MAX_DEPTH + loss.classes), np.zeros(loss.classes)
    for walk in range(len(walks)):
        length = _length(walks, walk)
        for centre in range(length):
            reach, size = 1 + below(state, window), 0
            for position in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if position != centre:
                    context[size] = walks[walk, position]
                    size += 1
            count = set_path(targets, tree, walks[walk, centre])
            if loss.classes:
                _vote(votes, loss, walks[walk, centre])
                count = _add_label_targets(targets, count, votes, loss, len(outputs))
            step_mean(inputs, context, size, mean, outputs, targets, count, rate)


@inlined
def _length(walks: Ints, walk: int) -> int:
    length: int = walks.shape[1]
    while walks[walk, length - 1] < 0:
        length -= 1
    return length


@inlined
def _vote(votes: Floats, loss: LabelLoss, node: int) -> None:
    if loss.labels[node] >= 0:
        votes[loss.labels[node]] += 1


@inlined
def _add_label_targets(targets: Targets, count: int, votes: Floats, loss: LabelLoss, outputs: int) -> int:
    """One logistic loss for each class against the rest. Several labels sum to one loss on their shares."""
    voters = 0.0
    for label in range(loss.classes):
        voters += votes[label]
    for label in range(loss.classes if voters else 0):
        row = outputs - loss.classes + label
        count = add_target(targets, count, row, votes[label] / voters, loss.weight * voters)
        votes[label] = 0
    return count
