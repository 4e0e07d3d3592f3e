"""Every user's posts as token numbers, or as code points."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from socialbench.core.arrays import Ints, Ragged, Sparse
from socialbench.problems.attributes import Network
from socialbench.text.tokenised import Tokenised

from .per_network import per_network

END_OF_POST = -1


@dataclass(frozen=True, eq=False)
class UserTokens:
    by_post: Tokenised
    first_posts: Ints
    """Where each user's posts start, and the last one's end."""

    @property
    def vocabulary(self) -> list[str]:
        return self.by_post.vocabulary

    @cached_property
    def numbers(self) -> Ragged:
        """For each user, positions in the vocabulary, with `END_OF_POST` after each post."""
        posts = self.by_post.numbers
        ended = np.insert(posts.values, posts.offsets[1:], END_OF_POST)
        return Ragged(ended, posts.offsets[self.first_posts] + self.first_posts)

    def counts(self) -> Sparse:
        """Users by tokens."""
        posts = self.by_post.numbers
        return Ragged(posts.values, posts.offsets[self.first_posts]).counts(len(self.by_post.tokens))


@per_network
def user_tokens(network: Network) -> UserTokens:
    posts, has_text = network.posts, network.posts.text.astype(bool)
    first_posts = np.searchsorted(posts.user[has_text], np.arange(len(network) + 1))
    return UserTokens(Tokenised.of(posts.text[has_text]), first_posts)


def code_points(users: Iterable[list[str]], spell: Callable[[str], str] = str) -> Ragged:
    """The characters of each user's texts, with `END_OF_POST` between them."""
    texts = [spell("\n".join(" ".join(text.split()) for text in posts)) for posts in users]
    offsets = np.cumsum([0, *map(len, texts)])
    points = np.empty(offsets[-1], np.int32)
    for start, text in zip(offsets, texts, strict=False):
        chars = np.frombuffer(text.encode("utf-32-le"), "<i4")
        points[start : start + len(chars)] = np.where(chars == ord("\n"), END_OF_POST, chars)
    return Ragged(cast("Ints", points), offsets)


@dataclass(frozen=True, eq=False)
class FrequentWords:
    """The posts without their rare words. The others are numbered from 0, in the order of `counts`."""

    counts: Ints
    by_user: Ragged
    by_post: Ragged


def frequent_words(network: Network, min_count: int) -> FrequentWords:
    tokens = user_tokens(network)
    values = tokens.numbers.values
    # The last place, which is never counted, is END_OF_POST's.
    counts = np.bincount(values[values != END_OF_POST], minlength=len(tokens.vocabulary) + 1)
    is_frequent = counts >= min_count
    is_kept = is_frequent[values]
    words, kept_before = (np.cumsum(is_frequent) - 1)[values[is_kept]], np.append(0, np.cumsum(is_kept))
    post_offsets = np.append(0, kept_before[np.flatnonzero(values == END_OF_POST)])
    by_user = Ragged(words, kept_before[tokens.numbers.offsets])
    return FrequentWords(counts[is_frequent], by_user, Ragged(words, post_offsets))
