"""What a task hands over when nothing is to be scored, for each family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socialbench.arrays import Ints, Texts
from socialbench.evaluation.attributes import classify
from socialbench.evaluation.experiment import Names
from socialbench.evaluation.hashtags import rank_tags
from socialbench.evaluation.inputs import click_inputs, no_input
from socialbench.evaluation.interests import find_clusters, name_clusters
from socialbench.evaluation.ties import tie_seeds
from socialbench.evaluation.topics import score_clicks
from socialbench.evaluation.trainer import Trainer
from socialbench.predicting.calibration import tag_calibration
from socialbench.problems.attributes import AttributeProblem
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.interests import InterestProblem
from socialbench.problems.posts import Posts
from socialbench.problems.topics import Candidates, TopicProblem


@dataclass(frozen=True, eq=False, kw_only=True)
class Request(ABC):
    ids: dict[str, Any]
    """The columns that name each query."""
    position: Ints
    """Each query's place in the user's own table. Methods get the queries shuffled."""
    inputs: frozenset[str]

    @abstractmethod
    def answer(self, trainer: Trainer) -> dict[str, Any]:
        """The columns after the ids."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributeRequest(Request):
    problem: AttributeProblem
    queries: Ints

    def answer(self, trainer: Trainer) -> dict[str, Any]:
        found = classify(trainer, self.problem, self.queries, tie_seeds(self.ids, len(self.queries)))
        return found.table(self.problem.classes) | {"no_input": found.no_input}


@dataclass(frozen=True, eq=False, kw_only=True)
class InterestRequest(Request):
    problem: InterestProblem
    queries: Posts
    categories: Texts
    """Of the training posts, or "". They only name the clusters."""

    def answer(self, trainer: Trainer) -> dict[str, Any]:
        found = find_clusters(trainer, self.problem, self.queries)
        classes = np.array(sorted(set(self.categories) - {""}), object)
        names = None
        if len(classes):
            truth = np.where(self.categories == "", -1, np.searchsorted(classes, self.categories))
            names = list(classes[name_clusters(found.train_weights, truth, len(classes))])
        words = np.array(["|".join(own) for own in found.shown_words], object)
        return found.table(names) | {"words": words[found.cluster], "no_input": found.no_input}


@dataclass(frozen=True, eq=False, kw_only=True)
class HashtagRequest(Request):
    problem: HashtagProblem
    queries: Posts

    def answer(self, trainer: Trainer) -> dict[str, Any]:
        probabilities = tag_calibration(trainer, self.problem)
        ranked = rank_tags(trainer, self.problem, self.queries, tie_seeds(self.ids, len(self.queries)))
        table = replace(ranked, scores=probabilities(ranked.scores)).table(self.problem.tags, self.queries)
        return table | {"no_input": ranked.no_input}


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicRequest(Request):
    problem: TopicProblem
    queries: Candidates
    names: Names

    def answer(self, trainer: Trainer) -> dict[str, Any]:
        scores, reasons = score_clicks(trainer, self.problem, self.queries, self.names)
        return {"score": scores} | reasons | {"no_input": no_input(click_inputs(self.problem, self.queries))}
