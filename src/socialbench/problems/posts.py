"""Posts as a method sees them."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Self, TypeAlias

import numpy as np

from socialbench.core.arrays import Floats, Ints, Texts

ReadMedia: TypeAlias = Callable[[str], bytes]
"""Gives the file behind a post's `image` or `video` key. Paths stay hidden, since they often hold labels."""


@dataclass(frozen=True, eq=False)
class Posts:
    """Parallel arrays with one entry a post. What is unknown is -1, NaN or ""."""

    user: Ints
    item: Ints
    time: Floats
    text: Texts
    image: Texts
    """The digest of the file's content, which is also its key for `read_media`."""
    video: Texts
    likes: Floats
    latitude: Floats
    longitude: Floats
    given: Texts
    """In a query of `hashtag-completion`, a tuple of the tags that it has already, by number. Otherwise ().
    """
    copies: Ints
    """A number that a post shares with its copies, which inner splits keep together; or -1."""

    def __len__(self) -> int:
        return len(self.user)

    def take(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def none_given(posts: int) -> Texts:
    given = np.empty(posts, object)
    given.fill(())
    return given
