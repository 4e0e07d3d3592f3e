from typing import Annotated

import numpy as np
from pydantic import Field

from socialbench.core.arrays import Floats, Ints, divide
from socialbench.core.papers import Paper
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeMethod, AttributeProblem

from .parts.calibration import as_logits, pool_splits
from .parts.graph import inverse_sqrt_degrees, spread_labels, undirected
from .parts.logistic import PriorSettings, calibrate
from .parts.regression import equal_class_weights

_ENOUGH_HELD_OUT = 2000
_MIN_SHARE = 1e-3


class LabelPropagationSettings(PriorSettings):
    alpha: Annotated[float, Search(0.1, 0.99)] = Field(default=0.8, gt=0, lt=1)
    """The share of a user's labels that comes from the neighbours at each step."""
    steps: int = Field(default=50, ge=1)
    """How far labels spread."""


class LabelPropagation(AttributeMethod):
    """Label spreading on the undirected, weighted graph: F becomes αSF + (1-α)Y, where S is the adjacency
    matrix divided on both sides by the roots of the degrees. With neighbours, this is the baseline to beat
    on graphs.

    Departures: each class starts with the same total weight, or the largest would flood the graph; prior=1
    undoes that. The shares of the labels that reach a user are calibrated on inner splits.
    """

    settings: LabelPropagationSettings
    papers = (
        Paper(
            "Learning with Local and Global Consistency",
            (
                "Zhou, Dengyong",
                "Bousquet, Olivier",
                "Lal, Thomas Navin",
                "Weston, Jason",
                "Schölkopf, Bernhard",
            ),
            2003,
            conference="Advances in Neural Information Processing Systems 16",
        ),
    )
    transductive = True

    def fit(self, problem: AttributeProblem) -> None:
        splits, logits = problem.inner_splits(_ENOUGH_HELD_OUT), self._logits(problem)
        held_out = [self._logits(split.problem)[split.queries] for split in splits]
        calibration = calibrate(problem, *pool_splits(problem, splits, held_out), self.settings)
        self._probabilities, self.decision_weights = calibration(logits), calibration.decision_weights

    def score(self, queries: Ints) -> Floats:
        return self._probabilities[queries]

    def _logits(self, problem: AttributeProblem) -> Floats:
        graph, alpha = undirected(problem.network), self.settings.alpha
        scale = inverse_sqrt_degrees(graph)[:, None]
        seeds = np.zeros((len(problem.network), len(problem.classes)))
        seeds[problem.train, problem.labels] = equal_class_weights(problem.labels)
        spread = spread_labels(
            lambda labels: alpha * scale * (graph @ (scale * labels)), seeds, 1 - alpha, self.settings.steps
        )
        return as_logits(divide(spread, spread.sum(axis=1, keepdims=True), 1.0), _MIN_SHARE)
