"""Which posts, users and impressions are copies of each other. No rule here reads a label.

Each gives a group's number for a row that has a copy, and -1 for the others.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from socialbench.arrays import Floats, Ints, Sparse, Texts, connected, count_pairs
from socialbench.digests import digest_arrays
from socialbench.evaluation.overlaps import alike_rows, equal_rows, jaccard, pairs_of
from socialbench.notes import taking_notes
from socialbench.problems.impressions import Impressions
from socialbench.problems.posts import Posts
from socialbench.representations import cached_vectors
from socialbench.text.copies import LEAST_WORDS, Comparison, compare_texts

_TEXTS_WORTH_CACHING = 20_000
# A file on more posts than both of these is a placeholder.
_FEW_POSTS, _PLACEHOLDER_SHARE = 10, 0.05
_LEAST_WORDS_OF_A_ROW, _MOST_PASTES = 3, 3
# What more users have, such as a viral post, says little of who somebody is.
_FEW_USERS, _MANY_USERS = 10, 50
_SHARED_POSTS, _LEAST_SHARED = 1 / 4, 2
_LEAST_JACCARD = 0.6


def post_copies(posts: Posts) -> Ints:
    """Posts with copied text, with the same image or video, or that are one row given twice."""
    texts = _compared(posts.text)
    return _groups(texts.group, file_copies(posts.image), file_copies(posts.video), _same_rows(posts, texts))


def text_copies(texts: Texts) -> Ints:
    return _compared(texts).group


def file_copies(digests: Texts) -> Ints:
    codes = _groups(text_codes(digests))
    is_placeholder = np.bincount(codes + 1)[codes + 1] > max(_FEW_POSTS, _PLACEHOLDER_SHARE * len(codes))
    return np.where(is_placeholder, -1, codes)


def user_copies(posts: Posts, follows: Sparse) -> Ints:
    """Accounts that were crawled twice: they share much of their posts, or of whom they follow."""
    users, texts = follows.shape[0], _compared(posts.text)
    files = np.where(posts.image != "", posts.image, posts.video)
    words = texts.words + LEAST_WORDS * (files != "")
    # A post without a copy counts towards its user's size, and is shared with nobody.
    content = _groups(texts.group, file_copies(files), np.where(files == "", texts.wording, -1))
    content = np.where(content < 0, len(posts) + np.arange(len(posts)), content)
    lengths = np.zeros(2 * len(posts))
    np.maximum.at(lengths, content, words)
    everything, originals = (
        count_pairs(posts.user[among], content[among], (users, len(lengths))).sign()
        for among in (words > 0, (words >= LEAST_WORDS) & ~texts.is_repost)
    )
    first, second = alike_rows(follows.sign(), _LEAST_JACCARD)
    # Friends in a tight circle also follow much the same users, and each other.
    are_strangers = ~np.isin(first * users + second, _pair_codes(follows + follows.T))
    pairs = (
        _same_posts(everything, lengths),
        _overlapping(originals),
        (first[are_strangers], second[are_strangers]),
    )
    return _groups(*(_joined(*pair, users) for pair in pairs))


def impression_copies(log: Impressions) -> Ints:
    """For each row: those that show the same item among the same others, to one user at one time."""
    shape = int(log.impression.max()) + 1, int(log.item.max()) + 1
    items = equal_rows(count_pairs(log.impression, log.item, shape))[log.impression]
    shown, users = _equal_values(log.time, items), int(log.user.max()) + 1
    # A user who was crawled twice has much the same impressions under another id.
    seen = count_pairs(log.user, shown, (users, int(shown.max()) + 1)).sign()
    person = _joined(*alike_rows(seen, _LEAST_JACCARD), users)[log.user]
    return _groups(_equal_values(person, shown, log.item))


def text_codes(keys: Texts) -> Ints:
    """Equal values get one number, and "" gets -1."""
    return np.where(keys == "", -1, pd.factorize(keys)[0])


def _compared(texts: Texts) -> Comparison:
    def compare() -> Floats:
        return np.array(compare_texts(texts), float)

    if len(texts) <= _TEXTS_WORTH_CACHING:
        return compare_texts(texts)
    # With notes of its own, or the method would be charged for this time.
    with taking_notes():
        group, wording, words, is_repost = cached_vectors(compare, digest_arrays([texts]))
    return Comparison(group.astype(np.int64), wording.astype(np.int64), words, is_repost > 0)


def _same_rows(posts: Posts, texts: Comparison) -> Ints:
    """A short post is known by its user and item, its user and time, or as a phrase that nobody else has."""
    rows = _equal_values(posts.user, posts.item, posts.time, posts.text, posts.image, posts.video)
    pastes, uses = np.bincount(rows)[rows], np.bincount(texts.wording + 1)[texts.wording + 1]
    is_unique = (texts.words >= _LEAST_WORDS_OF_A_ROW) & (uses == pastes) & (pastes <= _MOST_PASTES)
    is_known = (posts.item >= 0) | (~np.isnan(posts.time) & (posts.text != "")) | is_unique
    return np.where(is_known & (posts.user >= 0), rows, -1)


def _same_posts(posts_of: Sparse, lengths: Floats) -> tuple[Ints, Ints]:
    """Users with mostly the same posts, if those are as telling as five words that only two users have."""
    holders = posts_of.sum(axis=0)
    columns = np.flatnonzero((holders > 1) & (holders <= _MANY_USERS))
    rare = posts_of[:, columns]
    evidence = csr_array(rare * (lengths[columns] / holders[columns])) @ rare.T
    first, second = pairs_of(triu(evidence, k=1) >= LEAST_WORDS / 2)
    is_same = jaccard(posts_of, first, second) >= _LEAST_JACCARD
    return first[is_same], second[is_same]


def _overlapping(posts_of: Sparse) -> tuple[Ints, Ints]:
    """Users whose rare posts in common are a large share of the smaller one's posts."""
    holders = posts_of.sum(axis=0)
    rare = posts_of[:, np.flatnonzero((holders > 1) & (holders <= _FEW_USERS))]
    shared, sizes = triu(rare @ rare.T, k=1).tocoo(), posts_of.sum(axis=1)
    least = np.maximum(_SHARED_POSTS * np.minimum(sizes[shared.row], sizes[shared.col]), _LEAST_SHARED)
    return shared.row[shared.data >= least].astype(np.int64), shared.col[shared.data >= least].astype(
        np.int64
    )


def _pair_codes(matrix: Sparse) -> Ints:
    row, column = pairs_of(matrix)
    return row * matrix.shape[1] + column


def _joined(first: Ints, second: Ints, count: int) -> Ints:
    return connected(np.append(first, second), np.tile(np.arange(len(first)), 2), count)


def _equal_values(*columns: Ints | Floats | Texts) -> Ints:
    frame = pd.DataFrame(dict(enumerate(columns)))
    return frame.groupby(list(frame), dropna=False, sort=False).ngroup().to_numpy().astype(np.int64)


def _groups(*keys: Ints) -> Ints:
    """Joins the rows that agree in any of these. -1 agrees with nothing."""
    count = len(keys[0])
    starts = np.cumsum([0, *(int(codes.max(initial=-1)) + 1 for codes in keys)])
    apart = [np.where(codes < 0, -1, codes + start) for codes, start in zip(keys, starts, strict=False)]
    group = connected(np.tile(np.arange(count), len(keys)), np.concatenate(apart), count)
    return np.where(np.bincount(group)[group] > 1, group, -1)
