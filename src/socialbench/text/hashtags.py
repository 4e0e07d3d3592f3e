"""Finding the hashtags of a post, and taking them out of it."""

import unicodedata

import regex

from socialbench.text.patterns import HASHTAGS, LETTER, LINK

# Links are matched only to be passed over: their #fragment is no tag.
# The lookahead lets the engine skip to where a link or tag can start.
_HASHTAGS = regex.compile(rf"(?=[#＃HhWw])(?:(?:{LINK})(*SKIP)(*FAIL)|{HASHTAGS})", regex.V1)
_MAYBE_A_TAG = regex.compile(
    rf"(?:{LINK}|&#\w+;|(?<!{LETTER})[CFcf]#)(*SKIP)(*FAIL)|[#＃](?!\uFE0F?\u20E3)\w+", regex.V1
)
_MARKS = regex.compile("[#＃]")


def normalise_tag(tag: str) -> str:
    """The one spelling of a tag: lower case, ordinary width, and without the marks around it."""
    tag = unicodedata.normalize("NFKC", tag).strip().lower()
    # A mark at the end alone belongs to the name, as in "c#".
    return tag.strip("#").strip() if tag.startswith("#") else tag


def find_hashtags(text: str) -> tuple[str, ...]:
    """The distinct tags marked in `text`, in order."""
    if not _is_marked(text):
        return ()
    tags = (normalise_tag(name) for match in _HASHTAGS.findall(text) for name in _MARKS.split(match))
    return tuple(dict.fromkeys(filter(None, tags)))


def remove_hashtags(text: str) -> str:
    """`text` without its marked tags. Spaces are evened out, since their number would count the tags.

    What only might be a tag goes too, as in "fun#love" and "#2024": a tags column may list it.
    """
    if _is_marked(text):
        text = _HASHTAGS.sub(" ", text)
    if _is_marked(text):
        text = _MAYBE_A_TAG.sub(" ", text)
    return " ".join(text.split())


def _is_marked(text: str) -> bool:
    return "#" in text or "＃" in text


def split_marked(cell: str) -> list[str]:
    return regex.split(r"[\s,;]+(?=[#＃])", cell)


def merge_spellings(tags):
    return tags
