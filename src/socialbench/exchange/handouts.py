"""A problem and its queries as tables. They are made of what a method is given, so they hold no more."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from socialbench.arrays import Bools, Ints, Ragged, Sparse, Texts
from socialbench.evaluation.attributes import AttributeExperiment
from socialbench.evaluation.experiment import Experiment, Names
from socialbench.evaluation.hashtags import HashtagExperiment
from socialbench.evaluation.interests import ClusterExperiment
from socialbench.evaluation.topics import TopicExperiment
from socialbench.problems.hashtags import UserTagProblem
from socialbench.problems.posts import Posts


@dataclass(frozen=True, eq=False)
class Handout:
    tables: dict[str, pd.DataFrame]
    """Images and videos are named by their digests."""
    facts: dict[str, Any] = field(default_factory=dict)


@singledispatch
def handouts(experiment: Experiment[Any], task: str) -> Iterator[Handout]:
    """One for each fold."""
    raise NotImplementedError(task)


@handouts.register
def _attributes(experiment: AttributeExperiment, task: str) -> Iterator[Handout]:
    names, network = experiment.names, experiment.folds[0][0].network
    shared = {"posts": _posts(network.posts, names), "follows": _follows(network.follows, names)}
    for problem, queries in experiment.folds:
        label, split = np.full((2, len(network)), "", object)
        label[problem.train] = np.array(problem.classes, object)[problem.labels]
        split[problem.train], split[queries] = _split(problem.valid), "test"
        users = pd.DataFrame({"user_id": names.users, task: label, "name": network.names, "split": split})
        yield Handout({"users": users} | shared, {"classes": problem.classes})


@handouts.register
def _interests(experiment: ClusterExperiment, task: str) -> Iterator[Handout]:
    problem = experiment.problem
    posts = _both_parts(experiment, problem.train, problem.valid, experiment.queries)
    limit = "most_clusters" if problem.may_choose else "clusters"
    # Without categories, the training posts are queries too.
    yield Handout({"posts": posts.drop_duplicates("post_id")}, {limit: problem.clusters})


@handouts.register
def _hashtags(experiment: HashtagExperiment, task: str) -> Iterator[Handout]:
    problem = experiment.problem
    names, tags = experiment.names, np.array(problem.tags, object)
    trained = _lists(_ragged(problem.train_tags), tags)
    tables = {"follows": _follows(problem.follows, names), "users": pd.DataFrame(experiment.profiles)}
    if isinstance(problem, UserTagProblem):
        posts = _posts(problem.train, names).assign(post_id=names.trained, split=_split(problem.valid))
        tables["users"]["split"] = np.where(
            np.isin(np.arange(len(names.users)), experiment.queries.user), "test", ""
        )
        yield Handout(tables | {"posts": posts.assign(tags=trained)})
    else:
        posts = _both_parts(experiment, problem.train, problem.valid, experiment.queries)
        given = [tags[list(own)].tolist() for own in experiment.queries.given]
        yield Handout(tables | {"posts": posts.assign(tags=trained + given)})


@handouts.register
def _topics(experiment: TopicExperiment, task: str) -> Iterator[Handout]:
    problem, queries, names = experiment.problem, experiment.queries, experiment.names
    knowledge, log, earlier = problem.knowledge, problem.impressions, problem.earlier
    train = pd.DataFrame(
        {"impression_id": names.trained, "user_id": names.users[log.user], "item_id": names.items[log.item]}
        | {"time": log.time, "clicked": pd.Series(log.clicked, dtype="Int64"), "split": _split(log.valid)}
    )
    test = pd.DataFrame(experiment.rows.ids | {"time": queries.time, "split": "test"})
    first = np.unique(queries.impression, return_index=True)[1]
    histories = test.loc[first, ["impression_id", "user_id", "time"]]
    histories["items"] = _lists(queries.histories, names.items)
    topics = pd.DataFrame(
        {"topic_id": names.topics, "name": knowledge.names, "description": knowledge.descriptions}
        | {"parent_id": [own or [""] for own in _lists(_ragged(knowledge.parents), names.topics)]}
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
            "topics": _lists(_ragged(knowledge.item_topics), names.topics),
        },
        "topics": topics.explode("parent_id"),
        "user_topics": {"user_id": names.users[user], "topic_id": names.topics[topic]},
    }
    yield Handout({name: pd.DataFrame(table) for name, table in tables.items()})


def _both_parts(experiment: Experiment[Any], train: Posts, valid: Bools, test: Posts) -> pd.DataFrame:
    names = experiment.names
    parts = [
        _posts(train, names).assign(post_id=names.trained, split=_split(valid)),
        _posts(test, names).assign(post_id=experiment.rows.ids["post_id"], split="test"),
    ]
    return pd.concat(parts).set_index("post_id").reset_index()


def _posts(posts: Posts, names: Names) -> pd.DataFrame:
    ids = {"user_id": _named(posts.user, names.users), "item_id": _named(posts.item, names.items)}
    plain = [own.name for own in fields(posts) if own.name not in ("user", "item", "given", "copies")]
    return pd.DataFrame(ids | {name: getattr(posts, name) for name in plain})


def _follows(follows: Sparse, names: Names) -> pd.DataFrame:
    edges = follows.tocoo()
    return pd.DataFrame(
        {"user_id": names.users[edges.row], "follows_id": names.users[edges.col], "weight": edges.data}
    )


def _split(valid: Bools) -> Texts:
    return np.where(valid, "valid", "train").astype(object)


def _named(numbers: Ints, ids: Texts) -> Texts:
    return np.append(ids, "")[numbers]


def _ragged(matrix: Sparse) -> Ragged:
    return Ragged(matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64))


def _lists(lists: Ragged, ids: Texts) -> Any:
    return [ids[lists[row]].tolist() for row in range(len(lists))]
