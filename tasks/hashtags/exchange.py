"""Posts and their ranked tags as files, for `bench split` and `bench score`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from socialbench.core.arrays import Ragged
from socialbench.evaluation.family import FoldTables
from socialbench.evaluation.metrics.ranking import DEPTH
from socialbench.evaluation.submission import Submission
from socialbench.evaluation.ties import best_columns
from socialbench.problems.hashtags import UserTagProblem

from ..shared.exchange import both_parts, follows_table, id_lists, posts_table, split_column
from ..shared.no_input import no_input
from .evaluation import SCORES_AT_ONCE, HashtagExperiment, RankedTags, hashtag_inputs


def export(experiment: HashtagExperiment, task: str) -> Iterator[FoldTables]:
    problem = experiment.problem
    names, tags = experiment.names, np.array(problem.tags, object)
    trained = id_lists(Ragged.from_csr(problem.train_tags), tags)
    tables = {"follows": follows_table(problem.follows, names), "users": pd.DataFrame(experiment.profiles)}
    if isinstance(problem, UserTagProblem):
        posts = posts_table(problem.train, names).assign(
            post_id=names.trained, split=split_column(problem.valid)
        )
        tables["users"]["split"] = np.where(
            np.isin(np.arange(len(names.users)), experiment.queries.user), "test", ""
        )
        yield FoldTables(tables | {"posts": posts.assign(tags=trained)})
    else:
        posts = both_parts(experiment, problem.train, problem.valid, experiment.queries)
        given = [tags[list(numbers)].tolist() for numbers in experiment.queries.given]
        yield FoldTables(tables | {"posts": posts.assign(tags=trained + given)})


def read_submission(
    experiment: HashtagExperiment, submission: Submission
) -> tuple[RankedTags, dict[str, str]]:
    """A list is best first. A short one goes on in the order that breaks ties."""
    submission.match(experiment.rows.ids)
    number = {tag: position for position, tag in enumerate(experiment.problem.tags)}
    depth, given = min(DEPTH, len(number)), experiment.queries.given
    batch, longest = max(1, SCORES_AT_ONCE // len(number)), depth + max(map(len, given))
    batches = np.split(experiment.rows.tie_seeds, range(batch, len(given), batch))
    fillers = np.concatenate(
        [best_columns(np.zeros((len(seeds), len(number))), longest, seeds) for seeds in batches]
    )
    ranked = []
    for query, listed in enumerate(submission.column("tags")):
        tags = [submission.unescaped(tag, number) for tag in listed]
        if unknown := [tag for tag in tags if tag not in number]:
            cause = f"{unknown[0][:60]!r} is not a training tag; rank only those, separated by |"
            raise submission.error(query, cause)
        order = dict.fromkeys([*map(number.__getitem__, tags), *fillers[query].tolist()])
        ranked.append(sorted(order, key=given[query].__contains__)[:depth])
    by_rank = np.tile(1 / np.arange(1, depth + 1), (len(ranked), 1))
    empty = no_input(hashtag_inputs(experiment.problem, experiment.queries))
    return RankedTags(np.array(ranked), by_rank, empty), {}
