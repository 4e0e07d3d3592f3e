"""The classifier that the user representations share, so that only the representation differs."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, divide
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.problems.splits import Split
from socialbench.progress import track
from socialbench.settings import Search, Settings

Features: TypeAlias = Any
"""Every user of the network by features, sparse or dense."""
Represent: TypeAlias = Callable[[AttributeProblem], Features]
"""Called for each inner problem too, so that what it learns from labels stays inside the fold."""

_STRENGTHS = (0.1, 1.0, 10.0, 100.0, 1000.0)
_UNTESTED_STRENGTH = 10.0
_PRIORS = (0.0, 0.25, 0.5, 0.75, 1.0)
# At the default of 1e-4, a warm start under a weak penalty stops before its first step.
_TOLERANCE = 2e-5
# More would not change the choice among five penalties, and each split costs a fit for each.
_ENOUGH_HELD_OUT = 10_000


class LogisticSettings(Settings):
    c: Annotated[float | None, Search(0.1, 1000, log=True)] = Field(default=None, gt=0)
    """The inverse strength of the penalty. By default it is chosen on inner splits."""
    prior: Annotated[float | None, Search(0, 1)] = Field(default=None, ge=0, le=1)
    """Probabilities are multiplied by the class sizes to this power: 0 keeps the classes equal, and 1
    restores their shares. By default it is chosen on inner splits."""


class Regression:
    """Logistic regression with the classes weighted equally. Fitting again starts from the last fit."""

    def __init__(self, classes: int) -> None:
        self._classes = classes
        self._model = LogisticRegression(max_iter=5000, tol=_TOLERANCE, warm_start=True)

    def fit(self, features: Features, labels: Ints, c: float) -> "Regression":
        # Weights times c are the same model as the parameter C, which scikit-learn 1.10 renames.
        self._model.fit(features, labels, sample_weight=c * equal_class_weights(labels))
        return self

    def probabilities(self, features: Features) -> Floats:
        probabilities = np.zeros((features.shape[0], self._classes))
        probabilities[:, self._model.classes_] = self._model.predict_proba(features)
        return probabilities


class Classifier:
    """A `Regression` on a scaled representation. What the settings leave open is chosen on inner splits."""

    def __init__(self, problem: AttributeProblem, represent: Represent, settings: LogisticSettings) -> None:
        c, prior = settings.c, settings.prior
        if c is None or prior is None:
            found = validate(problem, represent, c)
            c, prior = (
                found.c,
                best_prior(problem, found.probabilities, found.answers) if prior is None else prior,
            )
        self._problem, self._prior = problem, prior
        self._scaled = scaler(represent(problem), problem.train)
        self._regression = Regression(len(problem.classes)).fit(
            self._scaled(problem.train), problem.labels, c
        )

    def probabilities(self, users: Ints) -> Floats:
        return with_prior(self._problem, self._regression.probabilities(self._scaled(users)), self._prior)


class Validation(NamedTuple):
    c: float
    probabilities: Floats
    """Of the users that the inner splits hold out, under that c."""
    answers: Ints


def first_splits(problem: AttributeProblem, users: int) -> list[Split[AttributeProblem, Ints, Ints]]:
    """As few of the inner splits as hold out this many users, or else all."""
    splits = problem.inner_splits()
    return splits[: np.searchsorted(np.cumsum([len(split.queries) for split in splits]), users) + 1]


def validate(problem: AttributeProblem, represent: Represent, c: float | None) -> Validation:
    """Try each penalty on the inner splits, from the strongest until they get worse; or only `c`."""
    classes, splits = len(problem.classes), first_splits(problem, _ENOUGH_HELD_OUT)
    if not splits:
        return Validation(c or _UNTESTED_STRENGTH, np.empty((0, classes)), np.empty(0, np.int64))
    folds = []
    for split in splits:
        inner, scaled = split.problem, scaler(represent(split.problem), split.problem.train)
        folds.append((Regression(classes), scaled(inner.train), inner.labels, scaled(split.queries)))
    answers = np.concatenate([split.answers for split in splits])
    tried: dict[float, Validation] = {}
    for strength in track((c,) if c else _STRENGTHS, "Choosing the penalty"):
        found = np.concatenate(
            [model.fit(train, labels, strength).probabilities(held) for model, train, labels, held in folds]
        )
        # The Brier score moves smoothly, where accuracy would pick by one user's luck.
        error = float(equal_class_weights(answers) @ ((found - np.eye(classes)[answers]) ** 2).sum(axis=1))
        if tried and error >= min(tried):
            break
        tried[error] = Validation(strength, found, answers)
    return tried[min(tried)]


def with_prior(problem: AttributeProblem, probabilities: Floats, prior: float) -> Floats:
    leaning = probabilities * np.bincount(problem.labels, minlength=len(problem.classes)) ** prior
    return divide(leaning, leaning.sum(axis=1, keepdims=True))


def best_prior(problem: AttributeProblem, probabilities: Floats, answers: Ints) -> float:
    """By macro-F1. At zero, a class of a few users is predicted far more often than it occurs."""

    def macro_f1(prior: float) -> float:
        predicted = with_prior(problem, probabilities, prior).argmax(axis=1)
        return float(f1_score(answers, predicted, labels=np.unique(answers), average="macro"))

    return max(_PRIORS, key=macro_f1) if len(answers) else 0.0


class RepresentationMethod(AttributeMethod):
    settings: LogisticSettings

    @abstractmethod
    def represent(self, problem: AttributeProblem) -> Features: ...

    def fit(self, problem: AttributeProblem) -> None:
        self._classifier = Classifier(problem, self.represent, self.settings)

    def score(self, queries: Ints) -> Floats:
        return self._classifier.probabilities(queries)


def scaler(features: Features, train: Ints) -> Callable[[Ints], Features]:
    """Gives users' rows at about unit length, so that one range of penalties suits every representation."""
    if not features.shape[1]:
        return lambda users: np.zeros((len(users), 1))
    if not isinstance(features, np.ndarray):
        return lambda users: normalize(features[users])
    # An embedding's axes are arbitrary and alike, so one scale serves them all.
    mean = features[train].mean(axis=0, dtype=float)
    spread = np.sqrt(features[train].var(axis=0, dtype=float).sum())
    return lambda users: divide(features[users] - mean, spread, 0.0)


def equal_class_weights(labels: Ints) -> Floats:
    """Weights with a mean of one, under which every class that occurs weighs the same."""
    sizes = np.bincount(labels)
    return np.asarray(len(labels) / (np.count_nonzero(sizes) * sizes[labels]))
