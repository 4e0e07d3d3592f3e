"""Cutting a column of texts into chunks: the pieces between ASCII spaces, which hold whole tokens and tags.

Most chunks recur, so the slow patterns need to read only the distinct ones.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbench.core.arrays import Bools, Ints, Ragged

# These are RE2 patterns. They include what NFKC turns into a mark or into Han, and Han that RE2 may not know.
MAYBE_HAN = r"[\p{Han}\x{3190}-\x{33ff}\x{1f200}-\x{1f2ff}\x{20000}-\x{3ffff}]"
# Only a closed tag, or the link after a tag's name in Markdown, reaches across a space.
_MAY_CLOSE = rf"\S[#＃﹟]|{MAYBE_HAN}"

# What a chunk of the commonest forms is made of. NFKC changes none of these letters.
LETTERS = "A-Za-zÀ-ÖØ-öø-ÿА-я"
OPENING, CLOSING = '"(¡¿«“', '.,!?")»”…'
PLAIN_TAG = rf"^#[0-9_]*[{LETTERS}][0-9_{LETTERS}]*[{CLOSING}]*:?$"
"""A chunk that is one open tag, and perhaps some punctuation."""
_TEXTS_AT_ONCE = 10_000


def as_arrow(texts: Any) -> Any:
    """One Arrow array, from any sequence or column of strings."""
    array = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array


def matches(texts: Any, pattern: str) -> Bools:
    """Which of an Arrow array's texts have a match of an RE2 pattern."""
    return np.array(pc.match_substring_regex(texts, pattern), bool)


def is_in(texts: Any, others: Any) -> Bools:
    """`Series.isin`, which spends 25 microseconds on each of the others."""
    return np.array(pc.is_in(as_arrow(texts), as_arrow(others)), bool)


def occurrences(texts: Any, *parts: str) -> Ints:
    """How often each text holds any of these short, rare parts. It is five times as fast as Arrow's count."""
    _, offsets, content = texts.buffers()
    offsets = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    counts = np.zeros(len(texts), np.int64)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        ends = offsets[first : first + _TEXTS_AT_ONCE + 1]
        data, ends = np.frombuffer(content, np.uint8)[ends[0] : ends[-1]], ends[1:] - ends[0]
        for part in map(str.encode, parts):
            places = np.flatnonzero(data == part[0])
            rows = np.searchsorted(ends, places, "right")
            is_found = places + len(part) <= ends[rows]
            for step, byte in enumerate(part[1:], 1):
                is_found &= data.take(places + step, mode="clip") == byte
            counts[first : first + len(ends)] += np.bincount(rows[is_found], minlength=len(ends))
    return counts


def chunks_of(texts: Any) -> tuple[Any, Ints]:
    """The chunks of all the texts, and where each text's begin. One that may have a closed tag is not cut."""
    marked = np.flatnonzero(occurrences(texts, "#", "＃", "﹟") > 1)
    whole = np.union1d(marked[matches(texts.take(marked), _MAY_CLOSE)], occurrences(texts, "](").nonzero())
    lists = pc.ascii_split_whitespace(texts)
    chunks, offsets = lists.values, np.asarray(lists.offsets, np.int64)
    if not len(whole):
        return chunks, offsets
    starts, stops = offsets[:-1].copy(), offsets[1:].copy()
    starts[whole] = len(chunks) + np.arange(len(whole))
    stops[whole] = starts[whole] + 1
    places = Ragged.from_slices(np.arange(len(chunks) + len(whole)), starts, stops)
    return pa.concat_arrays([chunks, texts.take(whole)]).take(places.values), places.offsets


def bare(chunks: Any) -> Any:
    """In lower case, and without the punctuation around them."""
    return pc.utf8_lower(pc.utf8_trim(chunks, f"{OPENING}{CLOSING}:;"))


def distinct(texts: Any) -> tuple[Any, Ints]:
    """The distinct texts in the order in which they first occur, and each text's place among them."""
    encoded = texts.dictionary_encode()
    return encoded.dictionary, np.asarray(encoded.indices, np.int64)
