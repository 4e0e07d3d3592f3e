import numpy as np

from socialbench.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeMethod, AttributeProblem


class Majority(AttributeMethod):
    """Gives every user the class frequencies of the training part. This is chance."""

    def fit(self, problem: AttributeProblem) -> None:
        self._shares = np.bincount(problem.labels, minlength=len(problem.classes)) / len(problem.labels)

    def score(self, queries: Ints) -> Floats:
        return np.tile(self._shares, (len(queries), 1))
