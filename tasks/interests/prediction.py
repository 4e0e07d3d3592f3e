"""A cluster for each post without a category."""

from typing import Any

import numpy as np

from socialbench.evaluation.method_runner import MethodRunner
from socialbench.evaluation.task import Unlabelled
from socialbench.problems.interests import InterestProblem
from socialbench.problems.posts import Posts

from .evaluation import find_clusters, name_clusters


def predict(runner: MethodRunner, rows: Unlabelled[InterestProblem, Posts]) -> dict[str, Any]:
    """The context is each training post's category, or "". Those only name the clusters."""
    clusters, categories, names = find_clusters(runner, rows.problem, rows.queries), rows.context, None
    if len(classes := np.array(sorted(set(categories) - {""}), object)):
        truth = np.where(categories == "", -1, np.searchsorted(classes, categories))
        names = list(classes[name_clusters(clusters.train_weights, truth, len(classes))])
    words = np.array(["|".join(top) for top in clusters.shown_words], object)
    return clusters.table(names) | {"words": words[clusters.cluster], "no_input": clusters.no_input}
