"""Topics: will this user click this item?"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from socialbench.core.arrays import Bools, Floats, Ints, Ragged, Sparse, Texts
from socialbench.core.method import Method
from socialbench.problems.impressions import Clicks, Impressions
from socialbench.problems.splits import Holdout, Split, others


@dataclass(frozen=True, eq=False)
class Knowledge:
    """The items and the topic hierarchy, which may give a topic several parents."""

    titles: Texts
    item_topics: Sparse
    names: Texts
    descriptions: Texts
    parents: Sparse
    """Topics by topics: one where the column is a parent of the row."""
    followed: Sparse
    """Users by topics."""

    @cached_property
    def lineage(self) -> Sparse:
        """Topics by topics: one where the column is the row itself or any of its ancestors."""
        reach = csr_array(eye_array(len(self.names)) + self.parents)
        while (further := reach @ reach).nnz > reach.nnz:
            reach = further.sign()
        return reach


@dataclass(frozen=True, eq=False)
class Candidates:
    """Parallel arrays with one entry for each item shown to a user."""

    user: Ints
    item: Ints
    time: Floats
    impression: Ints
    """The candidate's position in `histories`, which it shares with those shown beside it."""
    histories: Ragged
    """For each impression, the items that its user had clicked before it, oldest first."""

    def __len__(self) -> int:
        return len(self.user)

    def take(self, rows: Ints) -> Self:
        kept, impression = np.unique(self.impression[rows], return_inverse=True)
        return type(self)(
            self.user[rows], self.item[rows], self.time[rows], impression, self.histories.take(kept)
        )


@dataclass(frozen=True, eq=False)
class TopicProblem:
    knowledge: Knowledge
    impressions: Impressions
    """The training log. Methods read it through `train` and `clicked`."""
    earlier: Clicks
    """Clicks that were made outside any impression, as far as a training history holds them."""
    holdout: Holdout
    history: int

    @cached_property
    def train(self) -> Candidates:
        log = self.impressions
        return _candidates(log, log.moment, self.earlier + log.clicks(), self.history)

    @property
    def clicked(self) -> Bools:
        return self.impressions.clicked

    def inner_splits(self) -> list[Split[Self, Candidates, Bools]]:
        return [self.hold_out(kept, held) for kept, held in self.impressions.inner(self.holdout)]

    def hold_out(self, kept: Ints, held: Ints) -> Split[Self, Candidates, Bools]:
        """Histories are built again for both sides, so that no held-out click reaches a training row."""
        train, test = self.impressions.take(kept), self.impressions.take(held)
        known = self.earlier + train.clicks()
        if np.isnan(test.time).all():
            # Without times no query is known to come before another, so none sees another's answer.
            queries = _candidates(test, np.full(len(test), np.inf), known, self.history)
        else:
            queries = _candidates(test, test.moment, known + test.clicks(), self.history)
        problem = replace(self, impressions=train, earlier=self.earlier.before_any(train))
        return Split(problem, queries, test.clicked, held, others(len(self.impressions), kept, held))

    def keeping(self, rows: Ints) -> Self:
        """The problem with only these training rows. The others' clicks stay in the histories."""
        log = self.impressions
        kept, dropped = log.take(rows), log.take(np.setdiff1d(np.arange(len(log)), rows))
        return replace(self, impressions=kept, earlier=(self.earlier + dropped.clicks()).before_any(kept))


@dataclass(frozen=True, eq=False)
class Reasons:
    """What weighed most in each candidate's score. Any list may be empty."""

    clicks: Ragged
    """Items of the candidate's history, heaviest first."""
    click_weights: Floats
    """One for each of `clicks.values`."""
    item_path: Ragged
    """Topics, from a root down to one of the item's."""
    user_path: Ragged
    """Topics, from a root down to one that the user follows or has clicked."""


def _candidates(log: Impressions, moment: Floats, clicks: Clicks, history: int) -> Candidates:
    _, first, impression = np.unique(log.impression, return_index=True, return_inverse=True)
    return Candidates(
        log.user, log.item, log.time, impression, clicks.histories(log.user[first], moment[first], history)
    )


class TopicMethod(Method[TopicProblem, Candidates]):
    """`score` returns each candidate's click probability.

    A later candidate's history holds an earlier one's answer, so a run fails if a candidate's score
    changes when it is asked for alone.
    """

    inner_fit: "TopicMethod | None" = None
    """`fit` may set it to the method as trained on the first inner split's problem, if it has that anyway.
    The threshold is then chosen on its scores, which saves a second fit."""

    def explain(self, queries: Candidates) -> Reasons | None:
        """A method that can say why overrides this, and its predictions then hold the reasons."""
        return None
