"""Taking given words out of texts, so that no tokeniser or encoder meets them."""

import unicodedata
from collections.abc import Collection, Iterator

import numpy as np

from socialbench.core.arrays import Texts
from socialbench.text.tokens import normalise, tokenise


def spelling(word: str) -> str:
    """The form in which `remove_words` takes a word. It is empty for punctuation, which is no token."""
    return normalise(word).replace("’", "'") if tokenise(word) else ""


def remove_words(texts: Texts, words: Collection[str]) -> Texts:
    """A word matches whole tokens, even several, since the segmenter may cut it. Its hashtag goes too."""
    phrases = {"".join(token for token, _, _ in _located(word)) for word in words}
    phrases |= {f"#{phrase}" for phrase in phrases}
    prefixes = {phrase[:end] for phrase in phrases for end in range(1, len(phrase) + 1)}
    return np.fromiter((_without(text, phrases, prefixes) for text in texts), object, len(texts))


def _without(text: str, phrases: set[str], prefixes: set[str]) -> str:
    folded = normalise(text)
    tokens = list(_located(folded))
    spans = []
    for first, (token, start, end) in enumerate(tokens):
        phrase, following = token.lstrip(), first + 1
        while phrase in prefixes:
            if phrase in phrases:
                spans.append((start, end))
            if following == len(tokens):
                break
            token, _, end = tokens[following]
            phrase, following = phrase + token, following + 1
    if not spans:
        return text
    # The rest keeps its case and script, unless folding has moved the characters.
    text = unicodedata.normalize("NFKC", text)
    characters = list(text if len(text) == len(folded) else folded)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return " ".join("".join(characters).split())


def _located(folded: str) -> Iterator[tuple[str, int, int]]:
    """Each token with its span, and with a space before it unless it touches the last."""
    folded, end = folded.replace("’", "'"), 0
    tokens = tokenise(folded)
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        name = token.removeprefix("#")
        if (start := folded.find(name, end)) < 0:
            continue
        gap, end = " " if 0 < end < start else "", start + len(name)
        if name != token:
            # A tag's marks go with it, but for one that opens the next.
            start = max(folded.rfind("#", 0, start), 0)
            end += folded.startswith("#", end) and not (
                following[:1] == "#" and folded.startswith(following, end)
            )
        yield gap + token, start, end
