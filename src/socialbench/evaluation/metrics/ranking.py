"""The metrics of a ranked list of tags."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from socialbench.core.arrays import Bools, Floats, Ints, Sparse, count_pairs, divide
from socialbench.evaluation.bootstrap import Statistic

DEPTH = 10
SHOWN = 5
"""The list length of coverage, novelty, diversity, and the recalls of parts of the truth."""
_CUTOFFS = (1, 3, 5)
_HEAD_SHARE = 0.2


def ranking(
    ranked: Ints,
    truth: Sparse,
    train_tags: Sparse,
    unit: Ints,
    used_before: Sparse,
    more: Mapping[str, Floats] | None = None,
) -> Statistic:
    """`truth` is queries by tags: the training tags first, then the unseen ones, which can only be missed.

    `used_before` is the part of it that the query's user has used in training. `more` has further values to
    average, one for each query.
    """
    hits = np.zeros((len(ranked), DEPTH), bool)
    hits[:, : ranked.shape[1]] = found_in(ranked, truth)
    shown, uses = ranked[:, :SHOWN], train_tags.sum(axis=0).astype(float)
    head = csr_array(truth.multiply(_in_head(uses, truth.shape[1])))
    parts = {"head": head, "long_tail": truth - head, "own_tag": used_before, "new_tag": truth - used_before}
    values = (
        _accuracy(hits, truth.sum(axis=1).astype(float))
        | _variety(shown, uses, train_tags)
        | dict(more or {})
        | {
            f"{name}_recall": divide(found_in(shown, part).sum(axis=1), part.sum(axis=1))
            for name, part in parts.items()
        }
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
    discount = 1 / np.log2(position + 1)
    return {
        **{f"precision@{k}": found[:, k - 1] / k for k in _CUTOFFS},
        **{f"recall@{k}": found[:, k - 1] / relevant for k in _CUTOFFS},
        f"mrr@{DEPTH}": (hits / position).max(axis=1),
        f"map@{DEPTH}": (hits * found / position).sum(axis=1) / reachable,
        f"ndcg@{DEPTH}": hits @ discount / np.cumsum(discount)[reachable - 1],
    }


def found_in(ranked: Ints, truth: Sparse) -> Bools:
    query = np.repeat(np.arange(len(ranked)), ranked.shape[1])
    return np.asarray(truth[query, ranked.ravel()].reshape(ranked.shape) > 0)


def _in_head(uses: Floats, tags: int) -> Bools:
    """Tags used equally often fall on the same side, so the head may be smaller than its share."""
    return np.pad(uses > np.sort(uses)[::-1][int(len(uses) * _HEAD_SHARE)], (0, tags - len(uses)))


def _variety(shown: Ints, uses: Floats, train_tags: Sparse) -> dict[str, Floats]:
    together = (train_tags.T @ train_tags).tocsr()
    together.sort_indices()
    cosines = [together[a, b] / np.sqrt(uses[a] * uses[b]) for a, b in combinations(shown.T, 2)]
    return {
        "novelty": np.log2(train_tags.shape[0] / uses[shown]).mean(axis=1),
        "diversity": 1 - np.mean(cosines, axis=0) if cosines else np.full(len(shown), np.nan),
    }
