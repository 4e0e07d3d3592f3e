"""Impressions and their click scores as files, for `bench split` and `bench score`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from socialbench.core.arrays import Ragged
from socialbench.evaluation.family import FoldTables
from socialbench.evaluation.submission import Submission

from ..shared.exchange import id_lists, split_column
from .evaluation import AT_THRESHOLD, ClickScores, TopicExperiment


def export(experiment: TopicExperiment, task: str) -> Iterator[FoldTables]:
    problem, queries, names = experiment.problem, experiment.queries, experiment.names
    knowledge, log, earlier = problem.knowledge, problem.impressions, problem.earlier
    train = pd.DataFrame(
        {"impression_id": names.trained, "user_id": names.users[log.user], "item_id": names.items[log.item]}
        | {
            "time": log.time,
            "clicked": pd.Series(log.clicked, dtype="Int64"),
            "split": split_column(log.valid),
        }
    )
    test = pd.DataFrame(experiment.rows.ids | {"time": queries.time, "split": "test"})
    first = np.unique(queries.impression, return_index=True)[1]
    histories = test.loc[first, ["impression_id", "user_id", "time"]]
    histories["items"] = id_lists(queries.histories, names.items)
    topics = pd.DataFrame(
        {"topic_id": names.topics, "name": knowledge.names, "description": knowledge.descriptions}
        | {"parent_id": [ids or [""] for ids in id_lists(Ragged.from_csr(knowledge.parents), names.topics)]}
    )
    user, topic = knowledge.followed.nonzero()
    tables: dict[str, Any] = {
        "impressions": pd.concat([train, test]),
        "test_histories": histories.drop_duplicates(["impression_id", "user_id", "time"]),
        "history": {
            "user_id": names.users[earlier.user],
            "item_id": names.items[earlier.item],
            "time": np.where(np.isinf(earlier.moment), np.nan, earlier.moment),
        },
        "items": {
            "item_id": names.items,
            "title": knowledge.titles,
            "topics": id_lists(Ragged.from_csr(knowledge.item_topics), names.topics),
        },
        "topics": topics.explode("parent_id"),
        "user_topics": {"user_id": names.users[user], "topic_id": names.topics[topic]},
    }
    yield FoldTables({name: pd.DataFrame(table) for name, table in tables.items()})


def read_submission(
    experiment: TopicExperiment, submission: Submission
) -> tuple[ClickScores, dict[str, str]]:
    keys: dict[str, Any] = {name: ids for name, ids in experiment.rows.ids.items() if (ids != "").any()}
    time = experiment.queries.time
    # Where impressions have no ids, only its time tells one sight of an item from the next.
    if not np.isnan(time).all() and len(set(zip(*keys.values(), strict=True))) < len(time):
        keys["time"] = time
    submission.match(keys)
    scores = submission.probabilities(["score"], whole=False)[:, 0]
    return ClickScores(scores, None, {}), dict.fromkeys(AT_THRESHOLD, "a file comes with no threshold")
