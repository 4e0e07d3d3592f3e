"""What training and test posts share, and the shuffled-tag control."""

from dataclasses import replace

import numpy as np

from socialbench.core.arrays import count_pairs, shuffle_rows
from socialbench.evaluation.family import Finding
from socialbench.problems.hashtags import UserTagProblem

from ..shared.audit import Phrases, across_posts, finding, plain_texts
from ..shared.no_input import no_input
from ..shared.overlaps import pairs_of
from .evaluation import HashtagExperiment, hashtag_inputs


def audit(experiment: HashtagExperiment) -> list[Finding]:
    train, test, (ids,) = experiment.problem.train, experiment.queries, experiment.rows.ids.values()
    is_empty = no_input(hashtag_inputs(experiment.problem, test))
    if isinstance(experiment.problem, UserTagProblem):
        return [
            finding("users", "test users are in training too", np.isin(test.user, train.user), ids),
            Finding("posts", 0, 0, "no test post is given; to check them, audit the task hashtag"),
            finding("no input", "test users have no training post and follow nobody", is_empty, ids),
        ]
    tags = np.array(experiment.problem.tags, object)
    query, tag = experiment.truth[:, : len(tags)].nonzero()
    plain, says = plain_texts(test.text), np.zeros(len(test), bool)
    for post, name in zip(query, plain_texts(tags)[tag], strict=True):
        says[post] |= name in plain[post] and bool(Phrases([name]).within(plain[post]))
    return [
        *across_posts(experiment, train, test),
        finding("answers", "test texts have one of their tags as a plain word", says, ids, test.text != ""),
        finding(
            "no input", "test posts have no text or image, and no user or item seen before", is_empty, ids
        ),
    ]


def shuffle_labels(experiment: HashtagExperiment, seed: int) -> HashtagExperiment:
    """Tags are shuffled one by one, so that they no longer predict each other either."""
    problem = experiment.problem
    post, tag = pairs_of(problem.train_tags)
    tags = count_pairs(post, shuffle_rows(tag, seed), problem.train_tags.shape).sign()
    return replace(experiment, problem=replace(problem, train_tags=tags))
