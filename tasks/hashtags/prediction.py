"""Ranked tags for each query, with the probability that each is right."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from socialbench.core.arrays import Floats
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.method_runner import MethodRunner
from socialbench.evaluation.metrics.ranking import found_in
from socialbench.evaluation.task import Unlabelled
from socialbench.evaluation.ties import tie_seeds
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts

from .evaluation import rank_tags


def predict(runner: MethodRunner, rows: Unlabelled[HashtagProblem, Posts]) -> dict[str, Any]:
    probabilities = _calibration(runner, rows.problem)
    ranked = rank_tags(runner, rows.problem, rows.queries, tie_seeds(rows.ids, len(rows.queries)))
    table = replace(ranked, scores=probabilities(ranked.scores)).table(rows.problem.tags, rows.queries)
    return table | {"no_input": ranked.no_input}


def _calibration(runner: MethodRunner, problem: HashtagProblem) -> Callable[[Floats], Floats]:
    """Logistic regression on a tag's rank and on its score's quantile, fitted on the inner split."""
    # Imported here because it is slow to load, and only `bench predict` needs it.
    from sklearn.linear_model import LogisticRegression

    splits = problem.inner_splits()
    if not splits:
        raise DoesNotFitError(
            "no tagged post can be held out, to learn probabilities from. There are too few, or for "
            "completion none has two tags, or all have one time; for that, use --protocol holdout=random."
        )
    ranked = rank_tags(runner, splits[0].problem, splits[0].queries)
    hits, levels = found_in(ranked.tags, splits[0].answers), np.sort(ranked.scores, axis=None)
    if hits.all() or not hits.any():
        return lambda scores: np.full(scores.shape, (hits.sum() + 1) / (hits.size + 2))

    def features(scores: Floats) -> Floats:
        below = (np.searchsorted(levels, scores, "left") + np.searchsorted(levels, scores, "right")) / 2
        quantile = (below + 1) / (len(levels) + 2)
        rank = np.broadcast_to(np.arange(1, scores.shape[1] + 1), scores.shape)
        return np.column_stack([np.ravel(column) for column in (np.log(rank), quantile, np.log1p(-quantile))])

    model = LogisticRegression().fit(features(ranked.scores), hits.ravel())

    def probabilities(scores: Floats) -> Floats:
        # They never contradict the method's order.
        return np.minimum.accumulate(
            model.predict_proba(features(scores))[:, 1].reshape(scores.shape), axis=1
        )

    return probabilities
