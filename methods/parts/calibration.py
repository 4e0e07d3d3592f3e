"""From a classifier's logits to calibrated probabilities, and apart from that, to its choice of class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.metrics import f1_score

from socialbench.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeProblem

_PRIORS = (0.0, 0.25, 0.5, 0.75, 1.0)
# Above zero, so that the order of the logits survives where they say nothing.
_SLOPES = (0.01, 50.0)
_SHIFT_PENALTY = 0.25
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False)
class Calibration:
    """Platt scaling, with one slope and a bias for each class."""

    slope: float
    biases: Floats
    decision_weights: Floats
    """They pick the class that the logits do after `prior` times the log class sizes is added."""

    @classmethod
    def fit(
        cls,
        problem: AttributeProblem,
        logits: Floats,
        answers: Ints,
        prior: float = 0.0,
        *,
        is_balanced: bool = True,
    ) -> Self:
        """On held-out users. `is_balanced` says that the logits treat the classes as equal."""
        log_shares = log_softmax(log_sizes(problem))
        start = log_shares * is_balanced
        best, present = np.append(1.0, np.zeros(len(log_shares))), np.unique(answers)
        if len(present) > 1:
            best[np.append(0, present + 1)] = _platt(
                logits[:, present],
                np.searchsorted(present, answers),
                start[present],
                softmax(log_shares[present]),
            )
        slope, biases = float(best[0]), start + best[1:]
        return cls(slope, biases, softmax(slope * prior * log_shares - biases))

    def __call__(self, logits: Floats) -> Floats:
        return np.asarray(softmax(self.slope * logits + self.biases, axis=1))


def _platt(logits: Floats, answers: Ints, start: Floats, shares: Floats) -> Floats:
    """The slope, then each bias's shift from `start`. A marked validation part may have other class shares
    than the labelled users, so its rows are weighted to those.
    """
    rows, classes = logits.shape
    logits = logits - logits.mean(axis=1, keepdims=True)
    weights = (shares * rows / np.bincount(answers))[answers, None]
    # Targets short of certainty keep separable data from an infinite slope.
    targets = (np.eye(classes)[answers] * rows + 2 * shares) / (rows + 2)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slope, shifts = parameters[0], parameters[1:]
        logarithms = log_softmax(slope * logits + start + shifts, axis=1)
        errors = weights * (np.exp(logarithms) - targets)
        gradient = np.append((errors * logits).sum(), errors.sum(axis=0) + _SHIFT_PENALTY * shifts)
        return float(_SHIFT_PENALTY * shifts @ shifts / 2 - (weights * targets * logarithms).sum()), gradient

    bounds = [_SLOPES] + [(-np.inf, np.inf)] * classes
    return np.asarray(minimize(loss, np.eye(classes + 1)[0], jac=True, method="L-BFGS-B", bounds=bounds).x)


def best_prior(problem: AttributeProblem, logits: Floats, answers: Ints) -> float:
    """The power of the class sizes with the best macro-F1. At zero, a class of a few wins far too often."""

    def macro_f1(prior: float) -> float:
        predicted = (logits + prior * log_sizes(problem)).argmax(axis=1)
        return float(f1_score(answers, predicted, labels=np.unique(answers), average="macro"))

    return max(_PRIORS, key=macro_f1) if len(answers) else 0.0


def log_sizes(problem: AttributeProblem) -> Floats:
    """An inner problem may lack a class, which counts as a tenth of a user."""
    return np.log(np.maximum(np.bincount(problem.labels, minlength=len(problem.classes)), 0.1))


def as_logits(probabilities: Floats, least: float = _LEAST_PROBABILITY) -> Floats:
    return np.log(np.maximum(probabilities, least))
