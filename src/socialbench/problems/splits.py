"""The splitting rules. A task and its problems' `inner_splits()` use the same ones."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, TypeVar

import numpy as np

from socialbench.core.arrays import Bools, Floats, Ints, is_among, permutation
from socialbench.core.method import ProblemT, QueriesT

AnswersT = TypeVar("AnswersT")
Rule = Literal["time", "random", "latest-per-user", "users"]


@dataclass(frozen=True, eq=False)
class Split(Generic[ProblemT, QueriesT, AnswersT]):
    """A smaller problem made of a problem's own training part, with the rest as its queries."""

    problem: ProblemT
    queries: QueriesT
    answers: AnswersT
    """What `queries` should get, in the form of the problem's training labels."""
    held_out: Ints
    """The queries' positions in the training part that was split."""
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The positions that are neither queries nor in the smaller problem."""


@dataclass(frozen=True)
class Holdout:
    """How one part is held out of rows that have a time and a user."""

    rule: Rule
    share: float
    seed: int

    def select(self, time: Floats, user: Ints, copies: Ints | None = None) -> Bools:
        """Which rows to hold out. It is none, or never all, if the rows can't be divided by the rule.

        Only the random rule can keep `copies` together. After the others, `without_copies` is needed.
        """
        count = len(time)
        held = np.zeros(count, bool)
        if self.rule == "users":
            authors = np.unique(user[user >= 0])
            chosen = replace(self, rule="random").select(np.zeros(len(authors)), authors)
            return np.isin(user, authors[chosen])
        if count < 2:
            return held
        size = min(max(round(count * self.share), 1), count - 1)
        if self.rule == "random":
            held = _random_groups(
                np.arange(count) if copies is None else first_copies(copies), size, self.seed
            )
        elif self.rule == "time":
            # Rows of one moment stay together, so that no training row is as late as a held-out one.
            cut = np.sort(time)[count - size]
            held = time >= cut if cut > time.min() else time > cut
        else:
            order = np.lexsort((time, user))
            owner = user[order]
            is_last = np.append(owner[1:] != owner[:-1], True)
            has_earlier = np.insert(owner[1:] == owner[:-1], 0, False)
            held[order[is_last & has_earlier & (owner >= 0)]] = True
        return held

    def among(self, time: Floats, user: Ints, copies: Ints) -> Callable[[Ints], Bools]:
        """`select`, as a function of some positions in these columns."""
        return lambda rows: self.select(time[rows], user[rows], copies[rows])

    def inner(self, valid: Bools, time: Floats, user: Ints, copies: Ints) -> list[tuple[Ints, Ints]]:
        """The kept and held-out positions of a training part: its own `valid` rows, or else by the rule."""
        is_held = valid if valid.any() else self.select(time, user, copies)
        kept = np.flatnonzero(~is_held)
        held = without_copies(np.flatnonzero(is_held), kept, copies)
        return [(kept, held)] if len(kept) and len(held) else []


def stratified_folds(labels: Ints, folds: int, seed: int, copies: Ints | None = None) -> Ints:
    """Each row's fold. Every class is dealt round the folds as evenly as it can be, and copies as one row."""
    first = np.arange(len(labels)) if copies is None else first_copies(copies)
    order = permutation(len(labels), seed)
    order = order[first[order] == order]
    order = order[np.argsort(labels[order], kind="stable")]
    fold = np.empty(len(labels), np.int64)
    fold[order] = np.arange(len(order)) % folds
    return fold[first]


def first_copies(copies: Ints) -> Ints:
    """For each row, the position of the first of its copies, which may be its own."""
    _, first, group = np.unique(copies, return_index=True, return_inverse=True)
    return np.where(copies < 0, np.arange(len(copies)), first[group])


def without_copies(held: Ints, kept: Ints, copies: Ints) -> Ints:
    """The `held` positions that have no copy among the `kept` ones."""
    return held[~is_among(copies[held], copies[kept])]


def others(count: int, *parts: Ints) -> Ints:
    """The positions that are in none of the parts."""
    return np.delete(np.arange(count), np.concatenate(parts))


def _random_groups(first: Ints, size: int, seed: int) -> Bools:
    """Whole groups of up to `size` rows in all, or else the smallest group."""
    sizes, order = np.bincount(first, minlength=len(first)), permutation(len(first), seed)
    order = order[sizes[order] > 0]
    size = max(size, sizes[order].min())
    order = order[(sizes[order] <= size) & (sizes[order] < len(first))]
    return np.isin(first, order[np.cumsum(sizes[order]) <= size])
