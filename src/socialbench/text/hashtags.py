"""Finding the hashtags of a post, and taking them out of it."""

import unicodedata

import regex

from socialbench.text.patterns import HASHTAGS, LINK

# Links are matched only to be passed over: their #fragment is no tag.
_HASHTAGS = regex.compile(rf"(?:{LINK})(*SKIP)(*FAIL)|{HASHTAGS}", regex.V1)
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
    """`text` without its marked tags. Spaces are evened out, since their number would count the tags."""
    removed = _is_marked(text)
    while removed:
        # Taking one tag out can bare another, as in "#NBA##cba".
        text, count = _HASHTAGS.subn(" ", text)
        removed = count > 0
    return " ".join(text.split())


def _is_marked(text: str) -> bool:
    return "#" in text or "＃" in text
