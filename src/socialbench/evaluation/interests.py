"""Scoring clusters of posts against gold classes."""

from dataclasses import dataclass

import numpy as np

from socialbench.arrays import Floats, Ints, count_pairs, divide
from socialbench.evaluation import clustering
from socialbench.evaluation.classification import Table, classification, rarer_class, why_undefined
from socialbench.evaluation.experiment import Experiment, Measurement
from socialbench.evaluation.ranking import best_columns
from socialbench.evaluation.trainer import Trainer
from socialbench.problems.interests import InterestProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import content_words

_TOP_WORDS = 10


@dataclass(frozen=True, eq=False)
class Clusters:
    train_weights: Floats
    weights: Floats
    words: list[list[str]]


@dataclass(frozen=True, eq=False, kw_only=True)
class InterestExperiment(Experiment[Clusters]):
    kept_metrics = ("nmi",)
    group_metrics = ("nmi", "accuracy")

    problem: InterestProblem
    queries: Posts
    classes: tuple[str, ...]
    train_truth: Ints
    """-1 for a training post without a class."""
    truth: Ints

    def predict(self, trainer: Trainer) -> Clusters:
        method = trainer.fit(self.problem)
        train_weights = trainer.probabilities(method, self.problem.train, None)
        weights = trainer.probabilities(method, self.queries, train_weights.shape[1])
        with trainer.timed():
            words = [list(dict.fromkeys(map(str, own)))[:_TOP_WORDS] for own in method.top_words(_TOP_WORDS)]
        if len(words) != weights.shape[1]:
            raise trainer.failure(f"returned top words for {len(words)} of {weights.shape[1]} clusters")
        return Clusters(train_weights, weights, words)

    def measure(self, predictions: Clusters) -> Measurement:
        size, clusters, unit = len(self.classes), len(predictions.words), self.rows.unit
        class_sizes = np.bincount(self.train_truth[self.train_truth >= 0], minlength=size)
        names = self._name_clusters(predictions.train_weights, class_sizes)
        cluster = best_columns(predictions.weights, 1)[:, 0]
        scores = predictions.weights @ np.eye(size)[names]
        as_classes = classification(self.truth, names[cluster], scores, unit, rarer_class(class_sizes))
        contingency = Table(self.truth, cluster, (size, clusters), unit)
        errors, is_user = self._user_errors(scores)
        documents = [content_words(text) for text in self.problem.train.text]
        # A record holds no handle or link, whatever a method offers as a word.
        words = [
            [word for word in own if not word.startswith(("@", "www.")) and "://" not in word]
            for own in predictions.words
        ]

        def statistic(weights: Floats) -> dict[str, Floats]:
            error = divide(weights @ errors, weights @ is_user)
            return (
                clustering.agreement(contingency(weights)) | as_classes(weights) | {"interest_error": error}
            )

        return Measurement(
            statistic,
            table={"cluster": cluster, "predicted": np.array(self.classes, object)[names[cluster]]}
            | {f"weight:{number}": column for number, column in enumerate(predictions.weights.T)},
            why_undefined=why_undefined(size)
            | {
                "interest_error": "no test post has a user",
                "npmi": "no cluster has two top words",
                "word_diversity": "no cluster has a top word",
            },
            aggregates={
                "classes": self.classes,
                "confusion": Table(self.truth, names[cluster], (size, size), unit).counts(),
                "clusters": [
                    {
                        "name": self.classes[name],
                        "size": int((cluster == number).sum()),
                        "words": words[number],
                    }
                    for number, name in enumerate(names)
                ],
            },
            whole_run={
                "npmi": clustering.npmi(predictions.words, documents),
                "word_diversity": clustering.word_diversity(predictions.words),
            },
            width=size * max(size, clusters),
        )

    def _name_clusters(self, train_weights: Floats, class_sizes: Ints) -> Ints:
        """The commonest class of each cluster's training posts. Ties go to the commoner class overall."""
        cluster = best_columns(train_weights, 1)[:, 0]
        votes = count_pairs(cluster, self.train_truth, (train_weights.shape[1], len(self.classes))).toarray()
        return np.asarray(np.argmax(votes + class_sizes / (class_sizes.sum() + 1), axis=1))

    def _user_errors(self, scores: Floats) -> tuple[Floats, Floats]:
        """By unit: the total variation between predicted and true class shares, and whether it is a user."""
        unit, shape = self.rows.unit, (self.rows.units, len(self.classes))
        gap = -count_pairs(unit, self.truth, shape).toarray()
        np.add.at(gap, unit, scores)
        is_user = np.zeros(self.rows.units)
        is_user[unit[self.queries.user >= 0]] = 1
        return is_user * np.abs(gap).sum(axis=1) / (2 * np.bincount(unit)), is_user
