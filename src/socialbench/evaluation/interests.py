"""Scoring clusters of posts: against gold classes where there are any, and by their words."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from socialbench.arrays import Bools, Floats, Ints, count_pairs, divide
from socialbench.evaluation import clustering
from socialbench.evaluation.classification import Table, classification, rarer_class, why_undefined
from socialbench.evaluation.experiment import Experiment, Measurement, ScoredRows
from socialbench.evaluation.inputs import interest_inputs, no_input
from socialbench.evaluation.interest_reports import interest_reports
from socialbench.evaluation.ties import best_columns
from socialbench.evaluation.trainer import Trainer
from socialbench.problems.interests import InterestProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import content_words

TOP_WORDS = 10
_NO_WORDS = {"npmi": "no cluster has two top words", "word_diversity": "no cluster has a top word"}


@dataclass(frozen=True, eq=False)
class Clusters:
    train_weights: Floats
    weights: Floats
    words: list[list[str]]
    no_input: Bools

    @cached_property
    def cluster(self) -> Ints:
        return best_columns(self.weights, 1)[:, 0]

    @property
    def shown_words(self) -> list[list[str]]:
        """A record holds no handle or link, whatever a method offers as a word."""
        return [
            [word for word in own if not word.startswith(("@", "www.")) and "://" not in word]
            for own in self.words
        ]

    def table(self, names: list[str] | None) -> dict[str, Any]:
        predicted = {} if names is None else {"predicted": np.array(names, object)[self.cluster]}
        weights = {f"weight:{number}": column for number, column in enumerate(self.weights.T)}
        return {"cluster": self.cluster} | predicted | weights

    def summary(self, names: list[str] | None) -> list[dict[str, Any]]:
        return [
            ({} if names is None else {"name": names[number]})
            | {"size": int((self.cluster == number).sum()), "words": words}
            for number, words in enumerate(self.shown_words)
        ]


def find_clusters(trainer: Trainer, problem: InterestProblem, queries: Posts) -> Clusters:
    method = trainer.fit(problem)
    train_weights = trainer.probabilities(method, problem.train, None)
    if train_weights.shape[1] > problem.clusters:
        # NMI rises with the number of clusters, even of random ones.
        raise trainer.failure(f"made {train_weights.shape[1]} clusters, where {problem.clusters} are allowed")
    weights = trainer.probabilities(method, queries, train_weights.shape[1])
    with trainer.timed():
        words = [list(dict.fromkeys(map(str, own)))[:TOP_WORDS] for own in method.top_words(TOP_WORDS)]
    if len(words) != weights.shape[1]:
        raise trainer.failure(f"returned top words for {len(words)} of {weights.shape[1]} clusters")
    empty = no_input(interest_inputs(problem.train, queries), trainer.input_kinds(method) or ("text",))
    return Clusters(train_weights, weights, words, empty)


def name_clusters(train_weights: Floats, train_truth: Ints, classes: int) -> Ints:
    """The commonest class of each cluster's training posts. Ties go to the commoner class overall."""
    cluster = best_columns(train_weights, 1)[:, 0]
    votes = count_pairs(cluster, train_truth, (train_weights.shape[1], classes)).toarray()
    return np.asarray(np.argmax(votes + votes.sum(axis=0) / (votes.sum() + 1), axis=1))


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterExperiment(Experiment[Clusters]):
    problem: InterestProblem
    queries: Posts

    def predict(self, trainer: Trainer) -> Clusters:
        return find_clusters(trainer, self.problem, self.queries)

    def _coherence(self, found: Clusters, unit: Ints, units: int) -> clustering.Coherence:
        documents = [content_words(text) for text in self.problem.train.text]
        return clustering.Coherence(found.words, documents, unit, units)

    def _reports(
        self, found: Clusters, names: list[str] | None, *parts: tuple[Posts, Floats]
    ) -> dict[str, pd.DataFrame]:
        user, weights = (
            np.concatenate(own) for own in zip(*((posts.user, own) for posts, own in parts), strict=True)
        )
        # A post with no word, or none that the method knows, says nothing of its author's interests.
        telling = np.array([bool(content_words(text)) for posts, _ in parts for text in posts.text])
        telling &= (np.ptp(weights, axis=1) > 0) | (weights.shape[1] == 1)
        return interest_reports(weights[telling], user[telling], self.names.users, found.shown_words, names)


@dataclass(frozen=True, eq=False, kw_only=True)
class UnlabelledExperiment(ClusterExperiment):
    """The queries include the training posts, in the same order."""

    kept_metrics = ("npmi",)
    group_metrics = ()

    is_trained_on: Bools

    def predict(self, trainer: Trainer) -> Clusters:
        trainer.transductive = True
        return super().predict(trainer)

    def inner(self, problem: InterestProblem) -> None:
        """Its one metric is counted on the training posts themselves, so tuning would see the test."""

    def measure(self, predictions: Clusters) -> Measurement:
        coherence = self._coherence(predictions, self.rows.unit[self.is_trained_on], self.rows.units)
        return Measurement(
            lambda weights: {"npmi": coherence(weights)},
            table=predictions.table(None),
            why_undefined=_NO_WORDS,
            no_input=predictions.no_input,
            aggregates={"clusters": predictions.summary(None)},
            whole_run={"word_diversity": clustering.word_diversity(predictions.words)},
            width=coherence.width,
            reports=self._reports(predictions, None, (self.queries, predictions.weights)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class InterestExperiment(ClusterExperiment):
    kept_metrics = ("nmi",)
    group_metrics = ("nmi", "accuracy")

    classes: tuple[str, ...]
    train_truth: Ints
    """-1 for a training post without a class."""
    truth: Ints

    def measure(self, predictions: Clusters) -> Measurement:
        size, clusters, unit = len(self.classes), len(predictions.words), self.rows.unit
        class_sizes = np.bincount(self.train_truth[self.train_truth >= 0], minlength=size)
        class_of = name_clusters(predictions.train_weights, self.train_truth, size)
        names, predicted = [self.classes[own] for own in class_of], class_of[predictions.cluster]
        scores = predictions.weights @ np.eye(size)[class_of]
        as_classes = classification(self.truth, predicted, scores, unit, rarer_class(class_sizes))
        contingency = Table(self.truth, predictions.cluster, (size, clusters), unit)
        errors, is_user = self._user_errors(scores)
        coherence = self._coherence(predictions, np.zeros(len(self.problem.train), np.int64), 1)
        everyone = (self.problem.train, predictions.train_weights), (self.queries, predictions.weights)

        def statistic(weights: Floats) -> dict[str, Floats]:
            error = divide(weights @ errors, weights @ is_user)
            return (
                clustering.agreement(contingency(weights)) | as_classes(weights) | {"interest_error": error}
            )

        return Measurement(
            statistic,
            table=predictions.table(names),
            why_undefined=why_undefined(size) | _NO_WORDS | {"interest_error": "no test post has a user"},
            no_input=predictions.no_input,
            aggregates={
                "classes": self.classes,
                "confusion": Table(self.truth, predicted, (size, size), unit).counts(),
                "clusters": predictions.summary(names),
            },
            whole_run={
                "npmi": coherence(np.ones((1, 1)))[0],
                "word_diversity": clustering.word_diversity(predictions.words),
            },
            width=size * max(size, clusters),
            reports=self._reports(predictions, names, *everyone),
        )

    def inner(self, problem: InterestProblem) -> Self | None:
        for own in problem.inner_splits():
            scored = np.flatnonzero(self.train_truth[own.held_out] >= 0)
            if len(scored):
                return replace(
                    self,
                    rows=ScoredRows.unnamed(len(scored)),
                    problem=own.problem,
                    queries=own.queries.take(scored),
                    train_truth=np.delete(self.train_truth, np.append(own.held_out, own.left_out)),
                    truth=self.train_truth[own.held_out[scored]],
                )
        return None

    def _user_errors(self, scores: Floats) -> tuple[Floats, Floats]:
        """By unit: the total variation between predicted and true class shares, and whether it is a user."""
        authored = np.flatnonzero(self.queries.user >= 0)
        _, first, user = np.unique(self.queries.user[authored], return_index=True, return_inverse=True)
        gap = -count_pairs(user, self.truth[authored], (len(first), len(self.classes))).toarray()
        np.add.at(gap, user, scores[authored])
        unit, errors = self.rows.unit[authored[first]], np.abs(gap).sum(axis=1) / (2 * np.bincount(user))
        sums, users = np.zeros((2, self.rows.units))
        sums[unit], users[unit] = errors, 1
        return sums, users
