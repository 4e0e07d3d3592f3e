"""Made-up queries for the contract test."""

from dataclasses import replace

import numpy as np

from socialbench.problems.posts import Posts, empty_tuples


def unseen_posts(_problem: object, queries: Posts) -> Posts:
    """An empty post and one of unknown words, both by nobody."""
    nobody, blank = np.full(2, -1), np.full(2, "", object)
    posts = replace(
        queries.take(np.arange(2)), text=np.array(["", "zzzz qqqq"], object), given=empty_tuples(2)
    )
    return replace(posts, user=nobody, item=nobody, image=blank, video=blank, time=np.full(2, np.nan))
