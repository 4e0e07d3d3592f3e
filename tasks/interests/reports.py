"""What a person reads after an interests run: the clusters, and each user's share of them."""

import numpy as np
import pandas as pd

from socialbench.core.arrays import Floats, Ints, Texts, count_pairs

_TOP_INTERESTS = 5
_WORDS_BESIDE = 5


def interest_reports(
    weights: Floats, user: Ints, user_ids: Texts, words: list[list[str]], names: list[str] | None
) -> dict[str, pd.DataFrame]:
    """`weights` is posts by clusters, and `user` has each post's author or -1."""
    named = {} if names is None else {"name": np.array(names, object)}
    clusters = pd.DataFrame(
        {"cluster": np.arange(len(words))}
        | named
        | {"posts": np.bincount(weights.argmax(axis=1), minlength=len(words))}
        | {"words": [" | ".join(top) for top in words]}
    )
    reports = {"clusters": clusters.sort_values("posts", ascending=False, kind="stable")}
    if (user < 0).all():
        return reports
    posts_of = count_pairs(user, np.arange(len(user)), (len(user_ids), len(user)))
    posts, sums = posts_of.sum(axis=1).astype(int), posts_of @ weights
    top = np.argsort(-sums, axis=1, kind="stable")[:, :_TOP_INTERESTS]
    owner, place = np.nonzero(np.take_along_axis(sums, top, axis=1) > 0)
    cluster = top[owner, place]
    users = pd.DataFrame(
        {"user_id": user_ids[owner], "posts": posts[owner], "rank": place + 1, "cluster": cluster}
        | {column: values[cluster] for column, values in named.items()}
        | {"weight": sums[owner, cluster] / posts[owner]}
        | {"words": np.array([" | ".join(top[:_WORDS_BESIDE]) for top in words], object)[cluster]}
    )
    return reports | {"users": users.sort_values(["posts", "user_id", "rank"], ascending=[False, True, True])}
