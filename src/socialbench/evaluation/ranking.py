"""Ranking tags, and the metrics of a ranked list."""

from itertools import combinations

import numpy as np

from socialbench.arrays import Bools, Floats, Ints, Sparse, count_pairs, divide, shuffled
from socialbench.evaluation.bootstrap import Statistic

DEPTH = 10
SHOWN = 5
"""The list length of coverage, novelty, diversity and long-tail recall."""
_CUTOFFS = (1, 3, 5)
_HEAD_SHARE = 0.2
_TIE_SEED = 1


def best_columns(scores: Floats, depth: int) -> Ints:
    """Each row's best columns, best first. Ties follow a fixed shuffle, unrelated to the truth."""
    order = shuffled(scores.shape[1], _TIE_SEED)
    scores = scores[:, order]
    depth = min(depth, len(order))
    last = np.partition(scores, -depth, axis=1)[:, [-depth]]
    above, tied = scores > last, scores == last
    room = depth - above.sum(axis=1, keepdims=True)
    chosen = np.nonzero(above | (tied & (np.cumsum(tied, axis=1, dtype=np.int32) <= room)))[1].reshape(
        -1, depth
    )
    ranks = np.argsort(-np.take_along_axis(scores, chosen, axis=1), axis=1, kind="stable")
    return order[np.take_along_axis(chosen, ranks, axis=1)]


def ranking(ranked: Ints, truth: Sparse, train_tags: Sparse, unit: Ints) -> Statistic:
    """`truth` is queries by tags: the training tags first, then the unseen ones, which can only be missed."""
    query = np.repeat(np.arange(len(ranked)), ranked.shape[1])
    hits = np.zeros((len(ranked), DEPTH), bool)
    hits[:, : ranked.shape[1]] = truth[query, ranked.ravel()].reshape(ranked.shape) > 0
    values = _accuracy(hits, truth.sum(axis=1).astype(float)) | _variety(
        ranked[:, :SHOWN], hits, truth, train_tags
    )
    table = np.column_stack(list(values.values()))
    rows_of_unit = count_pairs(unit, np.arange(len(unit)), (int(unit.max()) + 1, len(unit)))
    sums, counts = rows_of_unit @ np.nan_to_num(table), rows_of_unit @ (~np.isnan(table)).astype(float)

    def statistic(weights: Floats) -> dict[str, Floats]:
        means = dict(zip(values, divide(weights @ sums, weights @ counts).T, strict=True))
        for k in _CUTOFFS:
            precision, recall = means[f"precision@{k}"], means[f"recall@{k}"]
            means[f"f1@{k}"] = divide(2 * precision * recall, precision + recall, 0.0)
        return means

    return statistic


def coverage(ranked: Ints, tags: int) -> float:
    return len(np.unique(ranked[:, :SHOWN])) / tags


def _accuracy(hits: Bools, relevant: Floats) -> dict[str, Floats]:
    position = np.arange(1, DEPTH + 1)
    found = np.cumsum(hits, axis=1)
    reachable = np.minimum(relevant, DEPTH).astype(int)
    gain = 1 / np.log2(position + 1)
    return {
        **{f"precision@{k}": found[:, k - 1] / k for k in _CUTOFFS},
        **{f"recall@{k}": found[:, k - 1] / relevant for k in _CUTOFFS},
        f"mrr@{DEPTH}": (hits / position).max(axis=1),
        f"map@{DEPTH}": (hits * found / position).sum(axis=1) / reachable,
        f"ndcg@{DEPTH}": hits @ gain / np.cumsum(gain)[reachable - 1],
    }


def _variety(shown: Ints, hits: Bools, truth: Sparse, train_tags: Sparse) -> dict[str, Floats]:
    uses = train_tags.sum(axis=0)
    # Tags used equally often fall on the same side, so the head may be smaller than its share.
    in_tail = np.ones(truth.shape[1], bool)
    in_tail[: len(uses)] = uses <= np.sort(uses)[::-1][int(len(uses) * _HEAD_SHARE)]
    together = (train_tags.T @ train_tags).tocsr()
    together.sort_indices()
    cosines = [together[a, b] / np.sqrt(uses[a] * uses[b]) for a, b in combinations(shown.T, 2)]
    tail_hits = (hits[:, : shown.shape[1]] & in_tail[shown]).sum(axis=1)
    return {
        "novelty": np.log2(train_tags.shape[0] / uses[shown]).mean(axis=1),
        "diversity": 1 - np.mean(cosines, axis=0) if cosines else np.full(len(shown), np.nan),
        "long_tail_recall": divide(tail_hits, truth @ in_tail.astype(float)),
    }
