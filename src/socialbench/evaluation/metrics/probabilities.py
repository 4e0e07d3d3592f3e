"""How good probabilities are, apart from the class that is chosen, under any weighting of the units."""

import numpy as np

from socialbench.core.arrays import Floats, Ints, divide
from socialbench.evaluation.bootstrap import Statistic

_BINS = 10
_LEAST_PROBABILITY = 1e-15


def probability_metrics(truth: Ints, probabilities: Floats, unit: Ints) -> Statistic:
    """`probabilities` is rows by classes. As in scikit-learn, two classes count as one probability."""
    rows, units = np.arange(len(truth)), int(unit.max()) + 1
    gaps = probabilities.copy()
    gaps[rows, truth] -= 1
    is_binary = probabilities.shape[1] == 2
    losses = -np.log(probabilities[rows, truth].clip(_LEAST_PROBABILITY, 1))
    squares = np.square(gaps).sum(axis=1) / (2 if is_binary else 1)
    sizes, loss_sums, square_sums = (np.bincount(unit, values, units) for values in (None, losses, squares))
    judged = np.ones(len(truth), np.int64) if is_binary else probabilities.argmax(axis=1)
    bins = (probabilities[rows, judged] * _BINS).astype(np.int64).clip(0, _BINS - 1)
    gap_sums = np.bincount(unit * _BINS + bins, gaps[rows, judged], units * _BINS).reshape(units, _BINS)

    def statistic(weights: Floats) -> dict[str, Floats]:
        sums = {"log_loss": weights @ loss_sums, "brier": weights @ square_sums}
        sums["ece"] = np.abs(weights @ gap_sums).sum(axis=1)
        return {name: divide(total, weights @ sizes) for name, total in sums.items()}

    return statistic
