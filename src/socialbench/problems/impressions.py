"""The log of what was shown and clicked, from which histories are cut."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from socialbench.core.arrays import Bools, Floats, Ints, Ragged
from socialbench.problems.splits import Holdout


@dataclass(frozen=True, eq=False)
class Clicks:
    user: Ints
    item: Ints
    moment: Floats

    def __add__(self, other: Self) -> Self:
        return type(self)(*(np.append(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(self.user[rows], self.item[rows], self.moment[rows])

    def histories(self, user: Ints, moment: Floats, longest: int) -> Ragged:
        """For each user and moment, the latest items that the user clicked strictly before it."""
        moments, rank = np.unique(np.append(self.moment, moment), return_inverse=True)
        keys = self.user * len(moments) + rank[: len(self.user)]
        order = np.argsort(keys, kind="stable")
        starts = np.searchsorted(keys[order], user * len(moments))
        stops = np.searchsorted(keys[order], user * len(moments) + rank[len(self.user) :])
        return Ragged.from_slices(self.item[order], np.maximum(starts, stops - longest), stops)

    def before_any(self, log: "Impressions") -> Self:
        """The clicks that come before one of their user's impressions in `log`."""
        latest = np.full(max(self.user.max(initial=0), log.user.max(initial=0)) + 1, -np.inf)
        np.maximum.at(latest, log.user, log.moment)
        return self.take(self.moment < latest[self.user])


@dataclass(frozen=True, eq=False)
class Impressions:
    """One entry for each item shown."""

    user: Ints
    item: Ints
    time: Floats
    """When the impression was shown."""
    impression: Ints
    clicked: Bools
    valid: Bools
    answered: Floats
    """The row's own time, from which on its click is in histories."""
    copies: Ints
    """A number that a row shares with its copies, which inner splits keep together; or -1."""

    def __len__(self) -> int:
        return len(self.user)

    @property
    def moment(self) -> Floats:
        """What orders the log: its times, or else its shuffled impression numbers."""
        return self.impression.astype(float) if np.isnan(self.time).all() else self.time

    def take(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def clicks(self) -> Clicks:
        moment = np.fmax(self.moment, self.answered)
        return Clicks(self.user[self.clicked], self.item[self.clicked], moment[self.clicked])

    def select(self, holdout: Holdout) -> Bools:
        """Which rows the rule holds out. An impression is never divided."""
        _, first, impression = np.unique(self.impression, return_index=True, return_inverse=True)
        return holdout.select(self.time[first], self.user[first], self.copies[first])[impression]

    def inner(self, holdout: Holdout) -> list[tuple[Ints, Ints]]:
        held = self.valid if self.valid.any() else self.select(holdout)
        return holdout.inner(held, self.time, self.user, self.copies) if held.any() else []
