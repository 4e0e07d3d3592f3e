"""How users take up the tags on offer: those of the item's other posts, and those that the text names.

These describe a candidate, and suggest none. They are counted on the latest training posts. A text's length
is no feature: in a post written up to a limit, it would give away the length of the hashtags taken out.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from socialbench.arrays import Floats, Ints, Sparse, count_pairs, divide
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts

from .post_content import Content
from .tag_signals import cells, latest_rows
from .vectors import nearest

Habit: TypeAlias = Callable[[Posts, Ints, Ints], list[Floats]]
"""From posts, and each candidate's post and tag, to columns of features."""

_OFFERS_AN_ITEM = 50


def tag_habits(problem: HashtagProblem, whole: HashtagProblem, content: Content) -> list[Habit]:
    """Those of `problem`, which is `whole` or a part of it. Every part of one whole has the same habits."""
    train, latest = problem.train, latest_rows(problem.train)
    pool, tags = train.take(latest), problem.train_tags[latest]
    # The extra row stays empty, for an unknown owner, whose number is -1.
    by_user = count_pairs(pool.user, np.arange(len(pool)), (problem.users + 1, len(pool)))
    habits = [_variety(by_user, tags)]
    if (whole.train.item >= 0).any():
        by_item = count_pairs(train.item, np.arange(len(train)), (problem.items + 1, len(train)))
        of_item = nearest(csr_array(by_item @ problem.train_tags), _OFFERS_AN_ITEM)
        # A training post does not offer its tags to itself.
        offered = csr_array(of_item[pool.item] - tags).maximum(0).sign()
        habits.append(_uptake(lambda posts: of_item[posts.item].sign(), offered, by_user, tags))
    if content.named:
        # A tag that only held-out posts have is known by name here, but its like in the test would not be.
        offered = csr_array(content.named(pool).multiply(problem.train_tags.sum(axis=0) > 0))
        habits.append(_uptake(content.named, offered, by_user, tags))
    return habits


def _variety(by_user: Sparse, tags: Sparse) -> Habit:
    """How many tags a user gives a post, and how seldom they repeat one."""
    used = by_user @ tags
    uses = used.sum(axis=1)
    columns = divide(uses, by_user.sum(axis=1), 0.0), divide(used.sign().sum(axis=1), uses, 0.0)
    return lambda posts, post, tag: [own[posts.user[post]] for own in columns]


def _uptake(on_offer: Callable[[Posts], Sparse], offered: Sparse, by_user: Sparse, tags: Sparse) -> Habit:
    """For the tag, the user and the pair: how often offers were taken, and how often uses had an offer."""
    counts = offered, csr_array(offered.multiply(tags)), tags
    of_pair = [csr_array(by_user @ own) for own in counts]
    of_tag = _rates(*(own.sum(axis=0) for own in counts))
    of_user = _rates(*(own.sum(axis=1) for own in of_pair))

    def habit(posts: Posts, post: Ints, tag: Ints) -> list[Floats]:
        user, is_offered = posts.user[post], cells(on_offer(posts), post, tag)
        return [
            is_offered,
            is_offered * of_tag[1][tag],
            *(own[tag] for own in of_tag),
            *(own[user] for own in of_user[1:]),
            *_rates(*(cells(own, user, tag) for own in of_pair)),
        ]

    return habit


def _rates(offers: Any, taken: Any, uses: Any) -> list[Floats]:
    """With few counts, a rate stays near a tenth."""
    return [offers, (taken + 0.1) / (offers + 1), (taken + 0.1) / (uses + 1)]
