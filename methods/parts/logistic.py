"""The classifier that the user representations share, so that only the representation differs."""

from abc import abstractmethod
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field
from scipy.sparse import issparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize

from socialbench.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.progress import track
from socialbench.settings import Search, Settings

Features: TypeAlias = Any
"""Every user of the network by features, sparse or dense."""

_STRENGTHS = (0.1, 1.0, 10.0, 100.0, 1000.0)
_UNTESTED_STRENGTH = 10.0


class LogisticSettings(Settings):
    c: Annotated[float | None, Search(0.1, 1000, log=True)] = Field(default=None, gt=0)
    """The inverse strength of the penalty. By default it is chosen on inner splits."""


class RepresentationMethod(AttributeMethod):
    """Logistic regression on a representation, with the classes weighted equally."""

    settings: LogisticSettings

    @abstractmethod
    def represent(self, problem: AttributeProblem) -> Features:
        """Called for each inner problem too, so that what it learns from labels stays inside the fold."""

    def fit(self, problem: AttributeProblem) -> None:
        self._classes = len(problem.classes)
        self._features = _scaled(self.represent(problem), problem.train)
        self._model = _regression(self.settings.c or self._choose_strength(problem))
        self._model.fit(self._features[problem.train], problem.labels)

    def score(self, queries: Ints) -> Floats:
        return _probabilities(self._model, self._features[queries], self._classes)

    def _choose_strength(self, problem: AttributeProblem) -> float:
        splits = problem.inner_splits()
        if not splits:
            return _UNTESTED_STRENGTH
        weights = 1 / np.bincount(problem.labels)[problem.labels]
        errors = np.zeros(len(_STRENGTHS))
        for split in track(splits, "Choosing the penalty"):
            features = _scaled(self.represent(split.problem), split.problem.train)
            train, held_out = features[split.problem.train], features[split.queries]
            model = _regression(_STRENGTHS[0])
            for position, strength in enumerate(_STRENGTHS):
                model.set_params(C=strength).fit(train, split.problem.labels)
                gap = _probabilities(model, held_out, self._classes) - np.eye(self._classes)[split.answers]
                # The Brier score moves smoothly, where accuracy would pick by one user's luck.
                errors[position] += weights[split.held_out] @ (gap**2).sum(axis=1)
        return _STRENGTHS[int(np.argmin(errors))]


def _scaled(features: Features, train: Ints) -> Features:
    """Rows of about unit length, so that one range of penalties suits every representation."""
    if not features.shape[1]:
        return np.zeros((features.shape[0], 1))
    if issparse(features):
        return normalize(features)
    return StandardScaler().fit(features[train]).transform(features) / np.sqrt(features.shape[1])


def _regression(strength: float) -> LogisticRegression:
    return LogisticRegression(C=strength, class_weight="balanced", max_iter=2000, warm_start=True)


def _probabilities(model: LogisticRegression, features: Features, classes: int) -> Floats:
    probabilities = np.zeros((features.shape[0], classes))
    probabilities[:, model.classes_] = model.predict_proba(features)
    return probabilities
