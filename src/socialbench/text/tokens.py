"""The tokeniser."""

import unicodedata
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import regex
import rjieba
from opencc import OpenCC
from stopwordsiso import stopwords

from socialbench.text import patterns
from socialbench.text.hashtags import find_hashtags

Kind = Literal["word", "hashtag", "mention", "link", "emoticon"]

# In order of precedence. The segmenter comes last, because it would break all that comes before.
_PIECES = {
    "link": patterns.LINK,
    "emoticon": f"{patterns.EMOJI}|{patterns.EMOTICON}",
    "mention": patterns.MENTION,
    "hashtags": patterns.HASHTAGS,
    "word": patterns.WORD,
    "han": patterns.HAN,
}
_PIECE = regex.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PIECES.items()), regex.V1)
_HAN = regex.compile(patterns.HAN)
_CLOSED_TAG_WITH_SPACES = regex.compile(r"#.*\p{Han}.*#", regex.DOTALL)


class Token(NamedTuple):
    text: str
    kind: Kind


def scan(text: str) -> list[Token]:
    """The tokens of `text` with their kinds. Emoji count as emoticons, and punctuation is dropped."""
    text = unicodedata.normalize("NFKC", text)
    if text.count("#") > 1 and _CLOSED_TAG_WITH_SPACES.search(text):
        return list(_scan(text))
    # No other token holds a space, and most stretches between spaces have been seen before.
    return [token for stretch in text.split() for token in _scan_remembered(stretch)]


def tokenise(text: str) -> list[str]:
    """Words in lower case and Simplified Chinese; emoji, emoticons, hashtags, mentions and links whole."""
    return [token.text for token in scan(text)]


def normalise(text: str) -> str:
    """Lower case, ordinary width and Simplified Chinese, for methods that read characters."""
    text = unicodedata.normalize("NFKC", text).lower()
    return _simplify(text) if _HAN.search(text) else text


def content_words(text: str) -> list[str]:
    """The words and hashtags that can name a topic: no stop words, numbers, mentions or links."""
    return [
        token.text
        for token in scan(text)
        if token.kind in ("word", "hashtag") and token.text not in _stop_words() and not token.text.isdigit()
    ]


def _scan(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    for match in _PIECE.finditer(text):
        piece, kind = match.group(), match.lastgroup
        if kind == "word":
            tokens.append(Token(piece.lower().replace("’", "'"), "word"))
        elif kind == "han":
            tokens.extend(Token(word, "word") for word in rjieba.cut(_simplify(piece)))
        elif kind == "hashtags":
            tokens.extend(Token(f"#{_simplify(tag)}", "hashtag") for tag in find_hashtags(piece))
        elif kind == "emoticon":
            # U+FE0F only asks for colour: keyboards differ in whether they send it.
            tokens.append(Token(_simplify(piece.replace("\ufe0f", "")), "emoticon"))
        elif kind == "mention":
            tokens.append(Token(piece.lower(), "mention"))
        else:
            tokens.append(Token(piece, "link"))
    return tuple(tokens)


_scan_remembered = lru_cache(maxsize=2**17)(_scan)


def _simplify(text: str) -> str:
    return text if text.isascii() else str(_converter().convert(text))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(stopwords(["zh", "en", "es"]))
