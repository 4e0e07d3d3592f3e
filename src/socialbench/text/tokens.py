"""The tokeniser."""

import unicodedata
from functools import lru_cache
from typing import Literal

import regex

from socialbench.text import patterns
from socialbench.text.chinese import has_han, simplify
from socialbench.text.hashtags import tag_names
from socialbench.text.stop_words import stop_words

TokenKind = Literal["word", "hashtag", "mention", "link", "emoticon"]

# In order of precedence. The segmenter comes last, because it would break all that comes before.
_PIECES = {
    "link": f"{patterns.LINK}|{patterns.ADDRESS}",
    "emoticon": f"{patterns.EMOJI}|{patterns.EMOTICON}",
    "mention": patterns.MENTION,
    "hashtags": patterns.HASHTAGS,
    "word": patterns.WORD,
    "han": patterns.HAN,
}
_PIECE = regex.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PIECES.items()), regex.V1)
_CLOSING_MARK = regex.compile(r"#(?<=\S#)(?!\w)")


Token = tuple[str, TokenKind]


def split_chunks(text: str) -> list[str]:
    """Chunks of `text` that can be tokenised separately. Most recur, so their tokens can be cached."""
    text = unicodedata.normalize("NFKC", text)
    # No token but a closed tag holds a space.
    may_close = text.count("#") > 1 and (has_han(text) or _CLOSING_MARK.search(text))
    return [text] if may_close else text.split()


def scan(chunk: str) -> tuple[Token, ...]:
    """The tokens of a chunk with their kinds. Emoji count as emoticons, and punctuation is dropped."""
    if chunk.isascii() and chunk.isalnum():
        return ((chunk.lower(), "word"),)
    tokens: list[Token] = []
    for match in _PIECE.finditer(chunk):
        piece, kind = match.group(), match.lastgroup
        if kind == "word":
            tokens.append((piece.lower().replace("’", "'"), "word"))
        elif kind == "han":
            # Imported here, since it reads its dictionary at once.
            import rjieba

            tokens.extend((word, "word") for word in rjieba.cut(simplify(piece)))
        elif kind == "hashtags":
            tokens.extend((f"#{simplify(tag)}", "hashtag") for tag in tag_names(piece))
        elif kind == "emoticon":
            # U+FE0F only asks for colour: keyboards differ in whether they send it.
            tokens.append((simplify(piece.replace("\ufe0f", "")), "emoticon"))
        elif kind == "mention":
            tokens.append((piece.lower(), "mention"))
        else:
            tokens.append((piece, "link"))
    return tuple(tokens)


def tokenise(text: str) -> list[str]:
    """Words in lower case and Simplified Chinese; emoji, emoticons, hashtags, mentions and links whole."""
    return [token for chunk in split_chunks(text) for token, _ in _cached_scan(chunk)]


def content_words(text: str) -> list[str]:
    """The words and hashtags that can name a topic: no stop words, numbers, mentions or links."""
    return [
        token
        for chunk in split_chunks(text)
        for token, kind in _cached_scan(chunk)
        if kind in ("word", "hashtag") and token not in stop_words() and not token.isdigit()
    ]


def normalise(text: str) -> str:
    """Lower case, ordinary width and Simplified Chinese, for methods that read characters."""
    return simplify(unicodedata.normalize("NFKC", text).lower())


_cached_scan = lru_cache(maxsize=2**17)(scan)
