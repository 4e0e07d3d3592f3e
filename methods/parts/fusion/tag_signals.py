"""The signals that suggest tags. Each is queries by tags, sparse or dense, and higher is better."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Ragged, Sparse, count_pairs, divide
from socialbench.problems.hashtags import CompletionProblem, HashtagProblem, UserTagProblem, given_tags
from socialbench.problems.posts import Posts

from ..recency import Recency
from ..tag_counts import together
from .post_content import Content
from .vectors import nearest, rarity_weighted, rarity_weighting

Signals: TypeAlias = Callable[[Posts], dict[str, Any]]

MOST_NEIGHBOURS = 100_000
_SIMILAR_POSTS = 50
_SIMILAR_USERS = 40
_YEAR = 365.25 * 86_400
_RIDGE = 1.0


def tag_signals(problem: HashtagProblem, whole: HashtagProblem, content: Content | None) -> Iterator[Signals]:
    """Those of `problem`, which is `whole` or a part of it. Every part of one whole has the same signals."""
    train, tags = whole.train, problem.train_tags.astype(np.float32)
    users, items = (
        _Owned(problem.train.user, problem.users, tags),
        _Owned(problem.train.item, problem.items, tags),
    )
    has_users, is_of_posts = (train.user >= 0).any(), not isinstance(whole, UserTagProblem)
    own_posts = users.posts if has_users else None
    if has_users:
        yield _of_users(problem, users, tags)
    if not np.isnan(train.time).all():
        yield _of_times(problem, tags, bool(has_users))
    latest = latest_rows(problem.train)
    pool = problem.train.take(latest)
    similar = partial(_of_similar, tags[latest], None if own_posts is None else own_posts[:, latest])
    if is_of_posts and (train.item >= 0).any():
        yield _of_items(items, tags)
        profiles = rarity_weighted(items.counts)
        yield similar("item", lambda posts: profiles[posts.item], profiles[pool.item])
    if isinstance(whole, CompletionProblem):
        shares, weighted = _shares_together(tags), rarity_weighting(tags)
        yield lambda posts: {"with given": given_tags(posts, tags.shape[1]) @ shares}
        yield similar(
            "given", lambda posts: weighted(given_tags(posts, tags.shape[1])), weighted(tags[latest])
        )
    if content:
        for name, view in content.views.items():
            yield similar(name, view, view(pool))
        names = {name: (view, _by_column(own)) for name, (view, own) in content.names.items()}
        yield lambda posts: {f"name's {name}": view(posts) @ own for name, (view, own) in names.items()}


def latest_rows(posts: Posts) -> Ints:
    """Posts without a time get their share of the places. Their order is a shuffled one."""
    untimed = np.flatnonzero(np.isnan(posts.time))
    timed = np.argsort(posts.time, kind="stable")[: len(posts) - len(untimed)]
    share = min(MOST_NEIGHBOURS / len(posts), 1)
    return np.sort(
        np.concatenate([rows[len(rows) - round(share * len(rows)) :] for rows in (timed, untimed)])
    )


def cells(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    # Asked for no cell, SciPy gives a sparse matrix.
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0)


class _Owned:
    """The posts and tags of each user, or of each item. The last row, which -1 names, is empty."""

    def __init__(self, owner: Ints, owners: int, tags: Sparse) -> None:
        self.posts = count_pairs(owner, np.arange(len(owner)), (owners + 1, len(owner)))
        self.counts = csr_array(self.posts @ tags)
        self.shares = csr_array(diags_array(divide(1, self.posts.sum(axis=1), 0.0)) @ self.counts)


def _of_users(problem: HashtagProblem, users: _Owned, tags: Sparse) -> Signals:
    with_nobody = eye_array(problem.users + 1, problem.users, format="csr")
    likenesses = {"taste": rarity_weighted(users.counts)}
    if problem.follows.nnz:
        graph = (problem.follows + problem.follows.T + eye_array(problem.users)).sign()
        likenesses["circle"] = rarity_weighted(csr_array(with_nobody @ graph))
    active = diags_array(users.posts.sum(axis=1).clip(max=1))
    others = {name: _by_column(active @ own) for name, own in likenesses.items()}
    profiles, used = csr_array(with_nobody @ problem.profiles), users.counts.sign()
    of_class, with_own = profiles.T @ users.shares, _shares_together(tags)

    def signals(posts: Posts) -> dict[str, Any]:
        found = {"user's count": users.counts[posts.user], "user's share": users.shares[posts.user]}
        found["with user's"] = nearest(found["user's share"], 20) @ with_own
        oneself = count_pairs(np.arange(len(posts)), posts.user, (len(posts), problem.users + 1))
        for name, own in likenesses.items():
            cosines = own[posts.user] @ others[name]
            alike = nearest(csr_array(cosines - cosines.multiply(oneself)), _SIMILAR_USERS)
            found[f"users of like {name}"] = alike @ used
        if profiles.nnz:
            found["user's classes"] = profiles[posts.user] @ of_class
        return found

    return signals


def _of_items(items: _Owned, tags: Sparse) -> Signals:
    with_own = _shares_together(tags)
    return lambda posts: {
        "item's count": items.counts[posts.item],
        "item's share": items.shares[posts.item],
        "with item's": nearest(items.shares[posts.item], 20) @ with_own,
    }


def _of_times(problem: HashtagProblem, tags: Sparse, has_users: bool) -> Signals:
    time, recency = problem.train.time, Recency(problem.train, problem.users)
    around, in_season = _around(time, tags), _around(time % _YEAR, tags)

    def signals(posts: Posts) -> dict[str, Any]:
        now = recency.moments(posts)
        found = {f"{count} posts around": around(now, count) for count in (100, 1000)}
        found["season"] = in_season(now % _YEAR, 200)
        if not has_users:
            return found
        earlier = recency.ages(posts)
        query, ages = np.repeat(np.arange(len(posts)), np.diff(earlier.indptr)), earlier.data
        ranks = np.argsort(np.lexsort((ages, query))) - earlier.indptr[query]
        weights = {
            "fading": ages**-0.5,
            "freshest": ages**-3,
            "last few": 0.6**ranks,
            "last many": 0.95**ranks,
        }
        return found | {
            name: csr_array((weight, earlier.indices, earlier.indptr), earlier.shape) @ tags
            for name, weight in weights.items()
        }

    return signals


def _around(moments: Floats, tags: Sparse) -> Callable[[Floats, int], Sparse]:
    """The tags of so many posts around each moment. No post is around an unknown one."""
    order = np.argsort(moments, kind="stable")[: np.count_nonzero(~np.isnan(moments))]
    in_order = moments[order]

    def votes(now: Floats, count: int) -> Sparse:
        count = min(count, len(order))
        start = (np.searchsorted(in_order, now) - count // 2).clip(0, len(order) - count)
        stop = np.where(np.isnan(now), start, start + count)
        return csr_array(Ragged.from_slices(order, start, stop).counts(len(moments)) @ tags)

    return votes


def _of_similar(
    tags: Sparse, own_posts: "Sparse | None", name: str, view: Callable[[Posts], Any], known: Any
) -> Signals:
    """Votes of the most similar posts, and of the user's own; and a linear model of each tag."""
    columns, linear = _by_column(known), _linear(known, tags)

    def signals(posts: Posts) -> dict[str, Any]:
        vectors = view(posts)
        cosines = vectors @ columns
        voters = {"posts": nearest(cosines, _SIMILAR_POSTS)}
        if own_posts is not None:
            voters["own posts"] = nearest(csr_array(own_posts[posts.user].multiply(cosines)), _SIMILAR_POSTS)
        # Under the high power, only a tag's best voter counts.
        votes = {
            f"{kind} by {name}, power {p}": own.power(p) @ tags
            for kind, own in voters.items()
            for p in (2, 10)
        }
        return votes | {f"model of {name}": vectors @ linear}

    return signals


def _linear(known: Any, tags: Sparse) -> Any:
    """Features by tags: ridge regression for dense vectors, and each tag's centre for sparse ones."""
    if not isinstance(known, np.ndarray):
        return _by_column(normalize(tags.T @ known))
    scatter = known.T.astype(float) @ known + _RIDGE * np.eye(known.shape[1])
    weights = np.linalg.solve(scatter, (tags.T @ known).T.astype(float))
    # On a grid, as the vectors are, their products are exact in double precision.
    return (weights * 2**20).round() / 2**20


def _shares_together(tags: Sparse) -> Sparse:
    return nearest(csr_array(diags_array(1 / (tags.sum(axis=0) + 1)) @ together(tags)), 100)


def _by_column(rows: Any) -> Any:
    return rows.T if isinstance(rows, np.ndarray) else csr_array(rows.T)
