"""Posts as a method sees them."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import chain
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
    more_images: Texts
    """Where a post has several images, a tuple of those after the first. Otherwise ()."""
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

    def all_images(self) -> tuple[Ints, Texts]:
        """The post and the key of every image, in the posts' order."""
        first = np.flatnonzero(self.image != "")
        several = np.flatnonzero(self.more_images.astype(bool))
        post = np.append(first, np.repeat(several, [len(keys) for keys in self.more_images[several]]))
        keys = np.append(
            self.image[first], np.fromiter(chain.from_iterable(self.more_images[several]), object)
        )
        order = np.argsort(post, kind="stable")
        return post[order], keys[order]


def empty_tuples(count: int) -> Texts:
    tuples = np.empty(count, object)
    tuples.fill(())
    return tuples
