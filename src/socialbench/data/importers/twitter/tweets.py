"""A tweet, whatever layout it came in."""

import re
from typing import Any, NamedTuple

_RETWEET = re.compile(r"RT @(\w+):")
_CUT_TAG = re.compile(r"[#＃][^\s#＃]*(?=…$)")
_ADDRESSEES = re.compile(r"(?:@\w+ +)*")

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
"""What reading a record raises where one of its fields is not of the type that Twitter gives it."""


class Tweet(NamedTuple):
    """Cells as the file has them. The corpus reads them."""

    post_id: str
    user_id: str
    text: str
    time: Any
    likes: Any
    # In the order of GeoJSON.
    longitude: Any = None
    latitude: Any = None
    first_id: str = ""
    """Each edit has a new id. This is that of the first version."""
    is_retweet: bool = False
    is_cut: bool = False
    has_media: bool = False
    image: tuple[str, ...] = ()
    video: str = ""


def finished(tweet: Tweet) -> Tweet:
    """Without what is not its own: a retweet's likes, and the piece of a tag at which its text is cut."""
    if tweet.is_cut:
        tweet = tweet._replace(text=_CUT_TAG.sub("", tweet.text))
    return tweet._replace(likes=None) if tweet.is_retweet else tweet


def retweeted(text: str) -> str:
    """The handle in a text that starts as RT @handle:, or ""."""
    return match[1] if (match := _RETWEET.match(text)) else ""


def as_retweet(handle: str, original: str) -> str:
    """The mark is how a retweet is known for a copy of its original."""
    return f"RT @{handle}: {original}" if handle else f"RT: {original}"


def addressees(text: str) -> str:
    """The mentions with which a reply starts."""
    match = _ADDRESSEES.match(text)
    return match[0] if match else ""


def with_note(text: str, note: str) -> str:
    """A note is the whole of a long tweet, but for the mentions that Twitter puts before a reply."""
    return addressees(text).removesuffix(addressees(note)) + note
