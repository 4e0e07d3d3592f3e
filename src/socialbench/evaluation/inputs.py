"""Which queries give a method nothing to read."""

from collections.abc import Collection, Mapping

import numpy as np

from socialbench.arrays import Bools, Ints, Texts, is_among
from socialbench.problems.attributes import Network
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts
from socialbench.problems.topics import Candidates, TopicProblem


def no_input(has: Mapping[str, Bools], kinds: Collection[str] = ()) -> Bools:
    """The queries that have none of the `kinds` which a method reads. If it names none, any input counts."""
    named = {kind for either in kinds for kind in either.split(" or ")} & has.keys()
    return np.asarray(~np.any([has[kind] for kind in named or has], axis=0))


def user_inputs(network: Network, users: Ints) -> dict[str, Bools]:
    posts = network.posts
    of_posts = {"text": _is_written(posts.text), "images": posts.image != "", "items": posts.item >= 0}
    degree = network.follows.sum(axis=0) + network.follows.sum(axis=1) - 2 * network.follows.diagonal()
    return {kind: np.isin(users, posts.user[found]) for kind, found in of_posts.items()} | {
        "names": _is_written(network.names[users]),
        "follows": degree[users] > 0,
    }


def interest_inputs(train: Posts, queries: Posts) -> dict[str, Bools]:
    return {"text": _is_written(queries.text), "users": is_among(queries.user, train.user)}


def hashtag_inputs(problem: HashtagProblem, queries: Posts) -> dict[str, Bools]:
    """A user or item tells something only if a training post has it too."""
    return interest_inputs(problem.train, queries) | {
        "images": queries.image != "",
        "videos": queries.video != "",
        "items": is_among(queries.item, problem.train.item),
        "follows": is_among(queries.user, problem.follows.nonzero()[0].astype(np.int64)),
        "given tags": queries.given.astype(bool),
    }


def click_inputs(problem: TopicProblem, queries: Candidates) -> dict[str, Bools]:
    """Of the user, since every candidate has an item."""
    return {
        "history": np.diff(queries.histories.offsets)[queries.impression] > 0,
        "followed topics": np.diff(problem.knowledge.followed.indptr)[queries.user] > 0,
    }


def _is_written(texts: Texts) -> Bools:
    return np.fromiter((bool(text) and not text.isspace() for text in texts), bool, len(texts))
