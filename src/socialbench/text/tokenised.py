"""The tokens of a whole column of texts, as numbers."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Self, get_args

import numpy as np
import pyarrow as pa

from socialbench.core.arrays import Bools, Ints, Ragged, Sparse, Texts
from socialbench.text.chunks import (
    CLOSING,
    LETTERS,
    OPENING,
    PLAIN_TAG,
    as_arrow,
    bare,
    chunks_of,
    distinct,
    matches,
)
from socialbench.text.tokens import TokenKind, is_content_word, tokens_with_kinds

_KINDS: tuple[TokenKind, ...] = get_args(TokenKind)
# Nine in ten distinct chunks of tweets have one of these forms, which are one token amid punctuation.
_ONE_TOKEN: dict[TokenKind, str] = {
    "word": rf"^[{OPENING}]*[0-9{LETTERS}]+[{CLOSING}]*[:;]?$",
    "link": r"^https?://[0-9A-Za-z./]*[0-9A-Za-z]$",
    "mention": rf"^[{OPENING}]*@[0-9A-Za-z_]+[{CLOSING}]*:?$",
    "hashtag": PLAIN_TAG,
}


@dataclass(frozen=True, eq=False)
class Tokenised:
    """What `tokenise` gives for each text."""

    tokens: Any
    """An Arrow array of the distinct tokens, in the order in which they first occur."""
    kinds: Ints
    numbers: Ragged
    """For each text, positions in `tokens`."""

    @classmethod
    def of(cls, texts: Any) -> Self:
        chunks, offsets = chunks_of(as_arrow(texts))
        chunks, chunk_numbers = distinct(chunks)
        tokens, kinds, places = _scan(chunks)
        tokens, numbers = distinct(tokens.take(places.values))
        kind_of = np.empty(len(tokens), np.int64)
        kind_of[numbers] = kinds[places.values]
        by_chunk = Ragged(numbers, places.offsets).take(chunk_numbers)
        return cls(tokens, kind_of, Ragged(by_chunk.values, by_chunk.offsets[offsets]))

    @cached_property
    def vocabulary(self) -> list[str]:
        return list(self.tokens.to_pylist())

    @property
    def has_any(self) -> Bools:
        """Which texts have a token."""
        return np.diff(self.numbers.offsets) > 0

    def are(self, *kinds: TokenKind) -> Bools:
        return np.isin(self.kinds, [_KINDS.index(kind) for kind in kinds])

    def only(self, is_kept: Bools) -> Self:
        """Without the other tokens, and numbered again."""
        stays = is_kept[self.numbers.values]
        numbers = (np.cumsum(is_kept) - 1)[self.numbers.values[stays]]
        offsets = np.append(0, np.cumsum(stays))[self.numbers.offsets]
        return type(self)(self.tokens.filter(is_kept), self.kinds[is_kept], Ragged(numbers, offsets))

    @cached_property
    def counts(self) -> Sparse:
        """Texts by tokens."""
        return self.numbers.counts(len(self.tokens))


def content_tokens(texts: Texts) -> Tokenised:
    """What `content_words` gives for each text."""
    return _content_tokens(tuple(texts))


# A method and its evaluator each read the training posts and the queries, several times.
@lru_cache(maxsize=3)
def _content_tokens(texts: tuple[str, ...]) -> Tokenised:
    every = Tokenised.of(texts)
    kinds = map(_KINDS.__getitem__, every.kinds.tolist())
    return every.only(np.fromiter(map(is_content_word, every.vocabulary, kinds), bool, len(every.tokens)))


def _scan(chunks: Any) -> tuple[Any, Ints, Ragged]:
    """Tokens with their kinds, and each chunk's positions among them."""
    left, rows, tokens, kinds = np.arange(len(chunks)), [], [], []
    for kind, form in _ONE_TOKEN.items():
        fits = matches(chunks, form)
        found = chunks.filter(fits)
        tokens.append(found if kind == "link" else bare(found))
        kinds.append(np.full(len(found), _KINDS.index(kind)))
        rows.append(left[fits])
        chunks, left = chunks.filter(~fits), left[~fits]
    scanned = list(map(tokens_with_kinds, chunks.to_pylist()))
    tokens.append(as_arrow([token for token, _ in chain.from_iterable(scanned)]))
    kinds.append(np.fromiter((_KINDS.index(kind) for _, kind in chain.from_iterable(scanned)), np.int64))
    sizes = np.append(np.ones(sum(map(len, rows)), np.int64), np.fromiter(map(len, scanned), np.int64))
    places = Ragged(np.arange(sizes.sum()), np.append(0, np.cumsum(sizes)))
    order = np.argsort(np.concatenate([*rows, left]), kind="stable")
    return pa.concat_arrays(tokens), np.concatenate(kinds), places.take(order)
