"""Scoring class probabilities and chosen classes, pooled over the folds."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from socialbench.arrays import Bools, Floats, Ints
from socialbench.evaluation.classification import Table, classification, rarer_class, why_undefined
from socialbench.evaluation.experiment import Experiment, Measurement, ScoredRows
from socialbench.evaluation.inputs import no_input, user_inputs
from socialbench.evaluation.probabilities import probability_metrics
from socialbench.evaluation.ties import best_columns
from socialbench.evaluation.trainer import Trainer
from socialbench.problems.attributes import AttributeProblem
from socialbench.progress import track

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


def classify(trainer: Trainer, problem: AttributeProblem, queries: Ints, tie_seeds: Ints) -> ClassPredictions:
    method, size = trainer.fit(problem), len(problem.classes)
    probabilities = trainer.probabilities(method, queries, size)
    weights = np.ones(size) if method.decision_weights is None else np.asarray(method.decision_weights, float)
    if weights.shape != (size,) or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise trainer.failure(f"has decision_weights that are not {size} weights of zero or more")
    predicted, kinds = best_columns(probabilities * weights, 1, tie_seeds)[:, 0], trainer.input_kinds(method)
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
    """Those of every fold's training part, and of the truth."""
    truth: Ints

    def predict(self, trainer: Trainer) -> ClassPredictions:
        parts: list[ClassPredictions] = []
        seeds = np.split(self.rows.tie_seeds, np.cumsum([len(queries) for _, queries in self.folds]))
        for problem, queries in track(self.folds, "Folds"):
            found = classify(trainer, problem, queries, seeds[len(parts)])
            probabilities, columns = np.zeros((len(queries), len(self.classes))), self._columns(problem)
            probabilities[:, columns] = found.probabilities
            parts.append(ClassPredictions(probabilities, columns[found.predicted], found.no_input))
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
        confusion = Table(self.truth, predicted, (size, size), unit).counts()
        return Measurement(
            lambda weights: of_classes(weights) | of_probabilities(weights),
            table=predictions.table(self.classes),
            why_undefined=why_undefined(size),
            no_input=predictions.no_input,
            aggregates={"classes": self.classes, "confusion": confusion},
            width=size**2,
        )

    def inner(self, problem: AttributeProblem) -> Self | None:
        """As many inner folds as it takes to score enough users."""
        # With a network of their own, what the trials leave in memory does not speed up the timed fit.
        splits = replace(problem, network=replace(problem.network)).inner_splits()
        splits = splits[: 1 + np.searchsorted(np.cumsum([len(own.queries) for own in splits]), _ENOUGH_USERS)]
        if not splits:
            return None
        truth = np.concatenate([own.answers for own in splits])
        folds = [(own.problem, own.queries) for own in splits]
        return replace(
            self, rows=ScoredRows.unnamed(len(truth)), folds=folds, classes=problem.classes, truth=truth
        )

    def _columns(self, problem: AttributeProblem) -> Ints:
        return np.array([self.classes.index(name) for name in problem.classes])


def _is_one_guess(fold: ClassPredictions) -> bool:
    return len(fold.predicted) > 1 and not (
        np.ptp(fold.probabilities, axis=0).any() or np.ptp(fold.predicted)
    )
