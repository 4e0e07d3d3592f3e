"""Which posts, users and impressions are copies of each other. No rule here reads a label.

Each gives a group's number for a row that has a copy, and -1 for the others.
"""

import numpy as np
import pandas as pd
from scipy.sparse import triu

from socialbench.arrays import Bools, Floats, Ints, Sparse, Texts, connected, count_pairs
from socialbench.digests import digest_arrays
from socialbench.notes import taking_notes
from socialbench.problems.impressions import Impressions
from socialbench.problems.posts import Posts
from socialbench.representations import cached_vectors
from socialbench.text.copies import LEAST_WORDS, compare_texts

_TEXTS_WORTH_CACHING = 20_000
# What more users have, such as a viral post or a platform's first follows, does not tell who somebody is.
_FEW_USERS = 10
_SHARED_POSTS = 1 / 3
_LEAST_WORDS, _LEAST_WORDS_OF_MANY = 10, 50
_LEAST_FOLLOWS = 10


def post_copies(posts: Posts) -> Ints:
    """Posts with copied text, with the same image or video, or that are one row given twice."""
    return _groups(text_copies(posts.text), *map(text_codes, (posts.image, posts.video)), _same_rows(posts))


def text_copies(texts: Texts) -> Ints:
    return _compared(texts)[0]


def user_copies(posts: Posts, follows: Sparse) -> Ints:
    """Accounts that were crawled twice: they share much of their posts, or follow just the same users."""
    users, (copied, wording, words) = follows.shape[0], _compared(posts.text)
    media = text_codes(np.where(posts.image != "", posts.image, posts.video))
    content = _groups(copied, media)
    is_telling = (content >= 0) | (words >= LEAST_WORDS) | (media >= 0)
    # A post without a copy counts towards its user's size, and is shared with nobody.
    content = np.where(content < 0, len(posts) + np.arange(len(posts)), content)
    telling = count_pairs(posts.user[is_telling], content[is_telling], (users, 2 * len(posts))).sign()
    first, second = _overlapping(telling)
    pairs = np.arange(len(first))
    overlap = connected(np.append(first, second), np.append(pairs, pairs), users)

    phrase = np.where(is_telling, content, np.where(wording < 0, -1, 2 * len(posts) + wording))
    everything = count_pairs(posts.user, phrase, (users, int(phrase.max(initial=0)) + 1)).sign()
    lengths = np.zeros(everything.shape[1])
    np.maximum.at(lengths, phrase[phrase >= 0], (words + LEAST_WORDS * (media >= 0))[phrase >= 0])
    same_posts, same_follows = _equal_rows(everything), _equal_rows(follows)
    least = np.where(_is_rare(same_posts), _LEAST_WORDS, _LEAST_WORDS_OF_MANY)
    is_telling_list = (np.diff(follows.indptr) >= _LEAST_FOLLOWS) & _is_rare(same_follows)
    return _groups(
        overlap,
        np.where(everything @ lengths >= least, same_posts, -1),
        np.where(is_telling_list, same_follows, -1),
    )


def impression_copies(log: Impressions) -> Ints:
    """For each row: those that show the same item among the same others, to one user at one time."""
    shape = int(log.impression.max()) + 1, int(log.item.max()) + 1
    items = _equal_rows(count_pairs(log.impression, log.item, shape))[log.impression]
    return _groups(_equal_values(log.user, log.time, items, log.item))


def _compared(texts: Texts) -> tuple[Ints, Ints, Floats]:
    def compare() -> Floats:
        return np.array(compare_texts(texts), float)

    # With notes of its own, or the method would be charged for this time.
    with taking_notes():
        found = (
            cached_vectors(compare, digest_arrays([texts]))
            if len(texts) > _TEXTS_WORTH_CACHING
            else compare()
        )
    return found[0].astype(np.int64), found[1].astype(np.int64), found[2]


def _same_rows(posts: Posts) -> Ints:
    """However short its text, a post is known by its user and item, or by its user, time and text."""
    is_known = (posts.user >= 0) & ((posts.item >= 0) | (~np.isnan(posts.time) & (posts.text != "")))
    media = text_codes(posts.image), text_codes(posts.video)
    return np.where(is_known, _equal_values(posts.user, posts.item, posts.time, posts.text, *media), -1)


def _overlapping(posts_of: Sparse) -> tuple[Ints, Ints]:
    """The pairs of users whose rare posts in common are a large share of the smaller one's posts."""
    holders = posts_of.sum(axis=0)
    rare = posts_of[:, np.flatnonzero((holders > 1) & (holders <= _FEW_USERS))]
    shared, sizes = triu(rare @ rare.T, k=1).tocoo(), posts_of.sum(axis=1)
    is_much = shared.data >= _SHARED_POSTS * np.minimum(sizes[shared.row], sizes[shared.col])
    return shared.row[is_much].astype(np.int64), shared.col[is_much].astype(np.int64)


def _equal_rows(matrix: Sparse) -> Ints:
    """One number for the rows that have the same columns, found by a sum of the columns' hashes."""
    hashes = pd.util.hash_array(matrix.indices.astype(np.int64) + 1)
    sums = np.append(np.uint64(0), np.cumsum(hashes))
    return pd.factorize(np.diff(sums[matrix.indptr]))[0].astype(np.int64)


def _equal_values(*columns: Ints | Floats | Texts) -> Ints:
    frame = pd.DataFrame(dict(enumerate(columns)))
    return frame.groupby(list(frame), dropna=False, sort=False).ngroup().to_numpy().astype(np.int64)


def _is_rare(codes: Ints) -> Bools:
    return np.asarray(np.bincount(codes)[codes] <= _FEW_USERS)


def text_codes(keys: Texts) -> Ints:
    """Equal values get one number, and "" gets -1."""
    return np.where(keys == "", -1, pd.factorize(keys)[0])


def _groups(*keys: Ints) -> Ints:
    """Joins the rows that agree in any of these. -1 agrees with nothing."""
    count = len(keys[0])
    starts = np.cumsum([0, *(int(codes.max(initial=-1)) + 1 for codes in keys)])
    apart = [np.where(codes < 0, -1, codes + start) for codes, start in zip(keys, starts, strict=False)]
    group = connected(np.tile(np.arange(count), len(keys)), np.concatenate(apart), count)
    return np.where(np.bincount(group)[group] > 1, group, -1)
