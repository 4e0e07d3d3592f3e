"""Scoring tags, ranked over the whole training vocabulary."""

from dataclasses import dataclass

import numpy as np

from socialbench.arrays import Floats, Ints, Sparse
from socialbench.evaluation.experiment import Experiment, Measurement
from socialbench.evaluation.ranking import DEPTH, best_columns, coverage, ranking
from socialbench.evaluation.trainer import Trainer
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts
from socialbench.progress import track

_SCORES_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class RankedTags:
    tags: Ints
    scores: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class HashtagExperiment(Experiment[RankedTags]):
    kept_metrics = ("f1@5",)
    group_metrics = ("f1@5",)

    problem: HashtagProblem
    queries: Posts
    truth: Sparse
    """Queries by tags: the problem's tags, then those that it has never seen."""

    def predict(self, trainer: Trainer) -> RankedTags:
        method = trainer.fit(self.problem)
        width, count = len(self.problem.tags), len(self.queries)
        batch = max(1, _SCORES_AT_ONCE // width)
        tags, scores = [], []
        for start in track(range(0, count, batch), "Ranking tags"):
            every = trainer.scores(
                method, self.queries.take(np.arange(start, min(start + batch, count))), width
            )
            tags.append(best_columns(every, DEPTH))
            scores.append(np.take_along_axis(every, tags[-1], axis=1))
        return RankedTags(np.concatenate(tags), np.concatenate(scores))

    def measure(self, predictions: RankedTags) -> Measurement:
        names = np.array(self.problem.tags, object)
        return Measurement(
            ranking(predictions.tags, self.truth, self.problem.train_tags, self.rows.unit),
            table={"tags": names[predictions.tags].tolist(), "scores": predictions.scores.tolist()},
            why_undefined={
                "diversity": "there is only one training tag",
                "long_tail_recall": "no test post has a tag outside the head",
            },
            aggregates={
                "tags": len(names),
                "unseen_tag_share": self.truth[:, len(names) :].nnz / self.truth.nnz,
            },
            whole_run={"coverage": coverage(predictions.tags, len(names))},
        )
