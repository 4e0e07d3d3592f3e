"""Which texts are copies of each other: pasted twice, retweeted, reposted or cut short."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialbench.arrays import Bools, Floats, Ints, Ragged, Texts, connected
from socialbench.text.hashtags import remove_hashtags
from socialbench.text.tokens import normalise

LEAST_WORDS = 5
"""A shorter text is a stock phrase, which people also write without copying."""

# These are RE2 patterns, for text in lower case and ordinary width.
_HANDLE = r"@[\pL\pN_-]+"
_RETWEET = rf"\b[rm]t:? *{_HANDLE}|^\W*rt\b"
_REPOST = rf"{_RETWEET}|// *{_HANDLE}|转发内容:|转发了[^:]{{1,40}}的微博:"
# Platforms add these to a copy, or change them in it.
_ADDED = rf"https?://[!-~]*|www\.[!-~]+|(?:\bvia |回复)?{_HANDLE}|&[a-z]+;|转发微博|网页链接"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
# With the last word, of which only a piece may be left.
_CUT = rf"[^ {_UNSPACED}]*(?: ?\.\.\.) *(?:展开全文c?|全文|https?://[!-~]*)? *$"
_SEPARATOR = "\x00"
_MOST_CONTINUATIONS = 5


def compare_texts(texts: Texts) -> tuple[Ints, Ints, Floats]:
    """For each text: its group of copies, a number for its wording, and how many words that has.

    The first two are -1 where there is none. A repost's wording is what it quotes.
    """
    code, distinct = pd.factorize(texts)
    plain = _plain(distinct)
    # A repost is its comment and what it quotes, and either may be a copy.
    marked = pc.replace_substring_regex(plain, _REPOST, _SEPARATOR)
    parts = pc.split_pattern(marked, _SEPARATOR)
    owner, pieces = pc.list_parent_indices(parts).to_numpy(), pc.list_flatten(parts)
    is_cut = _matches(pieces, _CUT)
    whole, words = _letters(pieces)
    encoded = whole.dictionary_encode()
    wording = np.where(words > 0, encoded.indices.to_numpy(), -1).astype(np.int64)
    is_retweet = _matches(plain, rf"^(?:{_RETWEET})")[owner]
    is_key = (words >= LEAST_WORDS) | _has_one_source(wording, is_retweet, np.bincount(code)[owner])
    starts, start_words = _letters(pc.replace_substring_regex(pieces.filter(is_cut), _CUT, ""))
    is_long = start_words >= LEAST_WORDS
    cut, longer = _continuations(starts.filter(is_long), encoded.dictionary)
    text = np.concatenate([owner[is_key], owner[is_cut][is_long][cut]])
    group = connected(text, np.concatenate([wording[is_key], longer]), len(distinct))[code]
    has_copy = np.isin(code, text) & (np.bincount(group)[group] > 1)
    last = np.cumsum(np.bincount(owner, minlength=len(distinct))) - 1
    return np.where(has_copy, group, -1), wording[last][code], words[last][code]


def _plain(texts: Texts) -> Any:
    plain = (normalise(remove_hashtags(text) if "#" in text or "＃" in text else text) for text in texts)
    return pa.array(plain, pa.large_string())


def _letters(pieces: Any) -> tuple[Any, Floats]:
    """Each piece's letters and digits, and its words. Two characters of an unspaced script are a word."""
    bare = pc.replace_substring_regex(pieces, rf"{_ADDED}|[^\pL\pN\pM @&]+|[@&\x{{fe0f}}]", " ")
    is_unspaced = _matches(bare, f"[{_UNSPACED}]")
    bare = pc.ascii_trim_whitespace(bare)
    letters = pc.replace_substring(bare, " ", "")
    words = pc.list_value_length(pc.ascii_split_whitespace(bare)).to_numpy().astype(float)
    some = bare.filter(is_unspaced)
    spaced, characters = (
        pc.count_substring_regex(some, pattern).to_numpy()
        for pattern in (f"[^ {_UNSPACED}]+", f"[{_UNSPACED}]")
    )
    words[is_unspaced] = spaced + characters / 2
    return letters, words * (pc.binary_length(letters).to_numpy() > 0)


def _has_one_source(wording: Ints, is_retweet: Bools, uses: Ints) -> Bools:
    """Even a short text is a copy where it says so, unless several people have written it themselves."""
    retweets, written = (
        np.bincount(wording + 1, uses * side)[wording + 1] for side in (is_retweet, ~is_retweet)
    )
    return np.asarray((wording >= 0) & (retweets > 0) & (written <= 1))


def _continuations(starts: Any, wordings: Any) -> tuple[Ints, Ints]:
    """Pairs of a start and the wording that goes on from it. A start that fits many is a template."""
    if not len(starts):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    order = pc.sort_indices(wordings).to_numpy().astype(np.int64)
    ordered, begun = (np.asarray(texts, object) for texts in (wordings.take(order), starts))
    first, last = (np.searchsorted(ordered, bound) for bound in (begun, begun + "\U0010ffff"))
    sizes = np.where(last - first <= _MOST_CONTINUATIONS, last - first, 0)
    found = Ragged.from_slices(order, first, first + sizes)
    return found.owners, found.values


def _matches(texts: Any, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(texts, pattern), bool)
