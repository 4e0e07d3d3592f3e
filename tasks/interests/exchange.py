"""Posts and their clusters as files, for `bench split` and `bench score`."""

from collections.abc import Iterator

import numpy as np

from socialbench.errors import InputError
from socialbench.evaluation.family import FoldTables
from socialbench.evaluation.submission import Submission

from ..shared.exchange import LABELS_ONLY, both_parts
from ..shared.no_input import no_input, text_and_user
from .evaluation import TOP_WORDS, ClusterExperiment, Clusters


def export(experiment: ClusterExperiment, task: str) -> Iterator[FoldTables]:
    problem = experiment.problem
    posts = both_parts(experiment, problem.train, problem.valid, experiment.queries)
    limit = "most_clusters" if problem.may_choose else "clusters"
    # Without categories, the training posts are queries too.
    yield FoldTables({"posts": posts.drop_duplicates("post_id")}, {limit: problem.clusters})


def read_submission(experiment: ClusterExperiment, submission: Submission) -> tuple[Clusters, dict[str, str]]:
    """The training posts are answered too, since they name the clusters."""
    trained, asked = experiment.names.trained, experiment.rows.ids["post_id"]
    every, place = np.unique(np.concatenate([trained, asked]), return_inverse=True)
    submission.match({"post_id": every})
    if columns := list(submission.prefixed("weight").values()):
        _allow(len(columns), experiment, submission)
        weights, unknown = submission.probabilities(columns), {}
    else:
        numbers = submission.column("cluster")
        submission.refuse(np.isnan(numbers), "cluster is empty")
        clusters, cluster = np.unique(numbers, return_inverse=True)
        _allow(len(clusters), experiment, submission)
        weights, unknown = np.eye(len(clusters))[cluster], dict(LABELS_ONLY)
    words: list[list[str]] = [[] for _ in weights.T]
    if "words" in submission:
        # A row whose weights tie may have the words of either cluster.
        is_clear = (weights == weights.max(axis=1, keepdims=True)).sum(axis=1) == 1
        for top, listed in zip(
            weights[is_clear].argmax(axis=1), submission.column("words")[is_clear], strict=True
        ):
            words[top] = words[top] or list(listed[:TOP_WORDS])
    else:
        unknown |= dict.fromkeys(("npmi", "word_diversity"), "the file has no column of words")
    empty = no_input(text_and_user(experiment.problem.train, experiment.queries), ("text",))
    return Clusters(weights[place[: len(trained)]], weights[place[len(trained) :]], words, empty), unknown


def _allow(clusters: int, experiment: ClusterExperiment, submission: Submission) -> None:
    if clusters > (most := experiment.problem.clusters):
        raise InputError(f"{submission.origin.name} has {clusters:,} clusters, where {most} are allowed.")
