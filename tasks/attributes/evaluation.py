"""Scoring class probabilities and chosen classes, pooled over the folds."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from socialbench.core.arrays import Bools, Floats, Ints
from socialbench.core.progress import track
from socialbench.evaluation.experiment import Experiment, Measurement, ScoredRows
from socialbench.evaluation.method_runner import MethodRunner
from socialbench.evaluation.metrics.classification import Crosstab, classification, rarer_class, why_no_f1
from socialbench.evaluation.metrics.probabilities import probability_metrics
from socialbench.evaluation.ties import best_columns
from socialbench.problems.attributes import AttributeProblem, Network

from ..shared.no_input import is_written, no_input

_ENOUGH_USERS = 1000
_PRIOR_USERS = 20


@dataclass(frozen=True, eq=False)
class ClassPredictions:
    probabilities: Floats
    predicted: Ints
    no_input: Bools

    def table(self, classes: tuple[str, ...]) -> dict[str, Any]:
        scores = {f"score:{name}": column for name, column in zip(classes, self.probabilities.T, strict=True)}
        return {"predicted": np.array(classes, object)[self.predicted]} | scores


def user_inputs(network: Network, users: Ints) -> dict[str, Bools]:
    posts = network.posts
    of_posts = {"text": is_written(posts.text), "images": posts.image != "", "items": posts.item >= 0}
    degree = network.follows.sum(axis=0) + network.follows.sum(axis=1) - 2 * network.follows.diagonal()
    return {kind: np.isin(users, posts.user[fold]) for kind, fold in of_posts.items()} | {
        "names": is_written(network.names[users]),
        "follows": degree[users] > 0,
    }


def classify(
    runner: MethodRunner, problem: AttributeProblem, queries: Ints, tie_seeds: Ints
) -> ClassPredictions:
    method, size = runner.fit(problem), len(problem.classes)
    probabilities = runner.probabilities(method, queries, size)
    weights = np.ones(size) if method.decision_weights is None else np.asarray(method.decision_weights, float)
    if weights.shape != (size,) or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise runner.failure(f"has decision_weights that are not {size} weights of zero or more")
    predicted, kinds = best_columns(probabilities * weights, 1, tie_seeds)[:, 0], runner.input_kinds(method)
    empty = no_input(user_inputs(problem.network, np.append(queries, problem.train)), kinds)
    empty, alike = empty[: len(queries)], problem.labels[empty[len(queries) :]]
    if kinds and empty.any():
        # What a model makes of an empty vector is arbitrary, unless it has trained on many.
        shares = np.bincount(problem.labels, minlength=size) / len(problem.labels)
        shares = (np.bincount(alike, minlength=size) + _PRIOR_USERS * shares) / (len(alike) + _PRIOR_USERS)
        probabilities = np.where(empty[:, None], shares, probabilities)
        if len(alike) < _PRIOR_USERS:
            predicted[empty] = shares.argmax()
    return ClassPredictions(probabilities, predicted, empty)


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeExperiment(Experiment[ClassPredictions]):
    kept_metrics = ("macro_f1", "balanced_accuracy", "auc")
    group_metrics = ("macro_f1", "accuracy")

    folds: list[tuple[AttributeProblem, Ints]]
    """Each problem with its queries. Joined, the queries are the scored rows."""
    classes: tuple[str, ...]
    """The classes of every fold's training part, and of the truth."""
    truth: Ints

    def first_fold(self) -> tuple[AttributeProblem, Ints]:
        return self.folds[0]

    def predict(self, runner: MethodRunner) -> ClassPredictions:
        parts: list[ClassPredictions] = []
        seeds = np.split(self.rows.tie_seeds, np.cumsum([len(queries) for _, queries in self.folds]))
        for problem, queries in track(self.folds, "Folds"):
            fold = classify(runner, problem, queries, seeds[len(parts)])
            probabilities, columns = np.zeros((len(queries), len(self.classes))), self._columns(problem)
            probabilities[:, columns] = fold.probabilities
            parts.append(ClassPredictions(probabilities, columns[fold.predicted], fold.no_input))
        probabilities, predicted, empty = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("probabilities", "predicted", "no_input")
        )
        if all(map(_is_one_guess, parts)):
            # Between classes of about one size, the folds' rounding picks each guess. Pooled, those would
            # score as if they told users apart.
            guessed = np.unique(predicted)
            predicted[:] = guessed[probabilities.mean(axis=0)[guessed].round(9).argmax()]
        return ClassPredictions(probabilities, predicted, empty)

    def measure(self, predictions: ClassPredictions) -> Measurement:
        size, unit, predicted = len(self.classes), self.rows.unit, predictions.predicted
        training = np.concatenate([self._columns(problem)[problem.labels] for problem, _ in self.folds])
        positive = rarer_class(np.bincount(training, minlength=size))
        of_classes = classification(self.truth, predicted, predictions.probabilities, unit, positive)
        of_probabilities = probability_metrics(self.truth, predictions.probabilities, unit)
        confusion = Crosstab(self.truth, predicted, (size, size), unit).counts()
        return Measurement(
            lambda weights: of_classes(weights) | of_probabilities(weights),
            table=predictions.table(self.classes),
            why_undefined=why_no_f1(size),
            no_input=predictions.no_input,
            aggregates={"classes": self.classes, "confusion": confusion},
            width=size**2,
        )

    def inner(self, problem: AttributeProblem) -> Self | None:
        """Has as many inner folds as it takes to score enough users."""
        # With a separate network, what the trials leave in memory does not speed up the timed fit.
        splits = replace(problem, network=replace(problem.network)).inner_splits(enough=_ENOUGH_USERS)
        if not splits:
            return None
        truth = np.concatenate([split.answers for split in splits])
        folds = [(split.problem, split.queries) for split in splits]
        return replace(
            self, rows=ScoredRows.unnamed(len(truth)), folds=folds, classes=problem.classes, truth=truth
        )

    def _columns(self, problem: AttributeProblem) -> Ints:
        return np.array([self.classes.index(name) for name in problem.classes])


def _is_one_guess(fold: ClassPredictions) -> bool:
    return len(fold.predicted) > 1 and not (
        np.ptp(fold.probabilities, axis=0).any() or np.ptp(fold.predicted)
    )
