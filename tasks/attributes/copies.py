"""Which users are one account that was crawled twice. No rule here reads a label."""

import numpy as np
from scipy.sparse import csr_array, triu

from socialbench.core.arrays import Floats, Ints, Sparse, count_pairs
from socialbench.problems.posts import Posts
from socialbench.text.copies import MIN_WORDS

from ..shared.copies import LEAST_JACCARD, compared, copy_groups, file_copies, image_copies, joined_pairs
from ..shared.overlaps import alike_rows, jaccard, pairs_of

# What more users have, such as a viral post, says little of who somebody is.
_FEW_USERS, _MANY_USERS = 10, 50
_SHARED_POSTS, _LEAST_SHARED = 1 / 4, 2


def user_copies(posts: Posts, follows: Sparse) -> Ints:
    """A number that users share if they have much the same posts, or follow much the same users; or -1."""
    users, texts = follows.shape[0], compared(posts.text)
    files = np.where(posts.image != "", posts.image, posts.video)
    words = texts.words + MIN_WORDS * (files != "")
    # A post without a copy counts towards its user's size, and is shared with nobody.
    wording = np.where(files == "", texts.wording, -1)
    content = copy_groups(texts.group, file_copies(files), image_copies(posts), wording)
    content = np.where(content < 0, len(posts) + np.arange(len(posts)), content)
    lengths = np.zeros(2 * len(posts))
    np.maximum.at(lengths, content, words)
    everything, originals = (
        count_pairs(posts.user[among], content[among], (users, len(lengths))).sign()
        for among in (words > 0, (words >= MIN_WORDS) & ~texts.is_repost)
    )
    first, second = alike_rows(follows.sign(), LEAST_JACCARD)
    # Friends in a tight circle also follow much the same users, and each other.
    are_strangers = ~np.isin(first * users + second, _pair_codes(follows + follows.T))
    pairs = (
        _same_posts(everything, lengths),
        _overlapping(originals),
        (first[are_strangers], second[are_strangers]),
    )
    return copy_groups(*(joined_pairs(*pair, users) for pair in pairs))


def _same_posts(posts_of: Sparse, lengths: Floats) -> tuple[Ints, Ints]:
    """Users with mostly the same posts, if those are as unlikely as five words that only two users have."""
    holders = posts_of.sum(axis=0)
    columns = np.flatnonzero((holders > 1) & (holders <= _MANY_USERS))
    rare = posts_of[:, columns]
    evidence = csr_array(rare * (lengths[columns] / holders[columns])) @ rare.T
    first, second = pairs_of(triu(evidence, k=1) >= MIN_WORDS / 2)
    is_same = jaccard(posts_of, first, second) >= LEAST_JACCARD
    return first[is_same], second[is_same]


def _overlapping(posts_of: Sparse) -> tuple[Ints, Ints]:
    """Users whose rare posts in common are a large share of the smaller one's posts."""
    holders = posts_of.sum(axis=0)
    rare = posts_of[:, np.flatnonzero((holders > 1) & (holders <= _FEW_USERS))]
    shared, sizes = triu(rare @ rare.T, k=1).tocoo(), posts_of.sum(axis=1)
    least = np.maximum(_SHARED_POSTS * np.minimum(sizes[shared.row], sizes[shared.col]), _LEAST_SHARED)
    enough = shared.data >= least
    return shared.row[enough].astype(np.int64), shared.col[enough].astype(np.int64)


def _pair_codes(matrix: Sparse) -> Ints:
    row, column = pairs_of(matrix)
    return row * matrix.shape[1] + column
