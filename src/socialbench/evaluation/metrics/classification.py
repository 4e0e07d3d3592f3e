"""Classification metrics, under any weighting of the units."""

import numpy as np

from socialbench.core.arrays import Bools, Floats, Ints, count_pairs, divide
from socialbench.evaluation.bootstrap import Statistic


class Crosstab:
    """A cross-tabulation of two labellings of the rows, kept by unit so that it can be reweighted."""

    def __init__(self, first: Ints, second: Ints, shape: tuple[int, int], unit: Ints) -> None:
        self._shape = shape
        self._cells = count_pairs(first * shape[1] + second, unit, (shape[0] * shape[1], int(unit.max()) + 1))

    def __call__(self, weights: Floats) -> Floats:
        """Weightings by first labels by second labels."""
        return np.asarray(self._cells @ weights.T).T.reshape(len(weights), *self._shape)

    def counts(self) -> list[list[int]]:
        counts: list[list[int]] = self._cells.sum(axis=1).reshape(self._shape).astype(int).tolist()
        return counts


class Auc:
    """The chance that a positive row outscores a negative one, a tie counting a half."""

    def __init__(self, positive: Bools, scores: Floats, unit: Ints) -> None:
        # Only the positives' scores matter as boundaries, which keeps each weighting cheap.
        levels = np.unique(scores[positive])
        shape = len(levels), int(unit.max()) + 1
        below, up_to = np.searchsorted(levels, scores, "left"), np.searchsorted(levels, scores, "right")
        self._positives = count_pairs(below[positive], unit[positive], shape)
        # A negative is beaten from level `up_to` on, and beaten or tied from level `below` on.
        self._negatives = count_pairs(
            np.append(below[~positive], up_to[~positive]),
            np.tile(unit[~positive], 2),
            (shape[0] + 1, shape[1]),
        )

    def __call__(self, weights: Floats) -> Floats:
        """It is quickest on weights in Fortran's order."""
        by_unit = np.ascontiguousarray(weights.T)
        positives = self._positives @ by_unit
        beaten = np.cumsum(self._negatives @ by_unit, axis=0) / 2
        return divide((positives * beaten[:-1]).sum(axis=0), positives.sum(axis=0) * beaten[-1])


def classification(
    truth: Ints, predicted: Ints, scores: Floats, unit: Ints, positive: int | None
) -> Statistic:
    """`scores` is rows by classes. `positive` is the class of `f1`, which needs two classes."""
    classes = scores.shape[1]
    confusion = Crosstab(truth, predicted, (classes, classes), unit)
    ranked = [1] if classes == 2 else np.unique(truth)
    aucs = [Auc(truth == label, scores[:, label], unit) for label in ranked]

    def statistic(weights: Floats) -> dict[str, Floats]:
        weights = np.asfortranarray(weights)
        matrix = confusion(weights)
        right, support, claimed = (
            np.diagonal(matrix, axis1=1, axis2=2),
            matrix.sum(axis=2),
            matrix.sum(axis=1),
        )
        f1 = divide(2 * right, support + claimed)
        accuracy = divide(right.sum(axis=1), support.sum(axis=1))
        recall = _mean(divide(right, support), support > 0)
        auc = np.column_stack([auc(weights) for auc in aucs])
        return {
            "accuracy": accuracy,
            "balanced_accuracy": recall,
            "auc": _mean(auc, ~np.isnan(auc)),
            "f1": np.full(len(weights), np.nan) if positive is None else f1[:, positive],
            "micro_f1": accuracy,
            "macro_f1": _mean(f1, support > 0),
            "weighted_f1": _mean(f1, support),
            "macro_precision": _mean(divide(right, claimed, 0.0), support > 0),
            "macro_recall": recall,
        }

    return statistic


def why_no_f1(classes: int) -> dict[str, str]:
    return {} if classes == 2 else {"f1": "it is for two classes"}


def rarer_class(training_counts: Ints) -> int | None:
    """The class of `f1`. Of two equally common ones it is the first by name."""
    return int(np.argmin(training_counts)) if len(training_counts) == 2 else None


def _mean(values: Floats, weights: Floats | Bools) -> Floats:
    return divide((np.nan_to_num(values) * weights).sum(axis=1), weights.sum(axis=1))
