"""The JSON of Twitter's API, v1.1 and v2: single tweets and users, pages of them, and streams."""

import re
from pathlib import Path
from typing import Any

from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.numeric_ids import id_text
from socialbench.data.importers.twitter.collection import Collected, Place
from socialbench.data.importers.twitter.tweets import (
    MALFORMED,
    Tweet,
    as_retweet,
    retweeted,
    with_note,
)
from socialbench.data.io.jsonl import json_records

_Object = dict[str, Any]

_PAGES = ("data", "statuses", "results", "users", "tweet")
_NOTICES = frozenset({
    "delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning",
    "errors", "meta",
})  # fmt: skip
# A direct message has an id and a text too.
_PRIVATE = frozenset({"sender_id", "sender", "dm_conversation_id", "event_type"})
_FOLLOWS = re.compile(r"/2/users/(\d+)/(followers|following)\b")
NOT_TWITTERS = "a field is missing, or is not of the type that Twitter gives it"
UNKNOWN = "lines or objects that are no tweet and no user, left out"


def read_api(path: Path, encoding: str, collected: Collected) -> Origin:
    origin = Origin(str(path), "line")
    for number, record in json_records(path, encoding, origin):
        try:
            _read_record(record, (origin, number), collected)
        except MALFORMED:
            origin.reject(NOT_TWITTERS, {number: ""})
    return origin


def add_listed_user(user: str, request: str, place: Place, collected: Collected) -> None:
    """Only the address of the request, which twarc keeps, says whose followers a list has."""
    if listed := _FOLLOWS.search(request):
        follower, followed = (user, listed[1]) if listed[2] == "followers" else (listed[1], user)
        collected.add_follow(follower, followed, place)


def v1_tweet(tweet: _Object, author: str) -> Tweet:
    text, is_cut = _v1_text(tweet)
    handle = retweeted(text)
    if original := tweet.get("retweeted_status"):
        text, is_cut = _v1_text(original)
        text = as_retweet(handle or (original.get("user") or {}).get("screen_name", ""), text)
    elif handle:
        is_cut = is_cut or text.endswith("…")
    # The older "geo" has the latitude first.
    point = _point(tweet["coordinates"]) if tweet.get("coordinates") else _point(tweet.get("geo"))[::-1]
    whole = (original or tweet).get("extended_tweet") or original or tweet
    return Tweet(
        _id(tweet),
        author,
        text,
        tweet.get("created_at"),
        tweet.get("favorite_count"),
        *point,
        first_id=id_text((tweet.get("edit_history") or {}).get("initial_tweet_id")),
        is_retweet=bool(original),
        is_cut=is_cut,
        has_media=bool((whole.get("entities") or {}).get("media")),
    )


def _read_record(record: _Object, place: Place, collected: Collected) -> None:
    page = next((record[key] for key in _PAGES if key in record), None) if "id" not in record else None
    if not isinstance(page, list | dict):
        _read_object(record, record, {}, {}, place, collected)
        return
    includes = record.get("includes") or {}
    users, tweets = ({_id(one): one for one in includes.get(kind, ())} for kind in ("users", "tweets"))
    collected.context.update(tweets)
    for one in page if isinstance(page, list) else [page]:
        try:
            _read_object(one, record, users, tweets, place, collected)
        except MALFORMED:
            place[0].reject(NOT_TWITTERS, {place[1]: ""})


def _read_object(
    one: _Object,
    page: _Object,
    users: dict[str, _Object],
    tweets: dict[str, _Object],
    place: Place,
    collected: Collected,
) -> None:
    keys = one.keys()
    has_id = "id" in keys or "id_str" in keys
    if has_id and ("text" in keys or "full_text" in keys) and keys.isdisjoint(_PRIVATE):
        stated = id_text(one.get("author_id") or one.get("user_id"))
        if "user" in keys or "id_str" in keys or "full_text" in keys:
            author = one.get("user") or {}
            tweet = v1_tweet(one, _id(author) or stated or _handle(author).lower())
        else:
            author = one.get("author") or users.get(stated, {})
            tweet = _v2_tweet(one, stated or _id(author) or _handle(author).lower(), users, tweets)
        collected.add_user(tweet.user_id, author.get("name"), _handle(author), place)
        collected.add_tweet(tweet, place)
    elif has_id and _handle(one):
        collected.add_user(_id(one), one.get("name"), _handle(one), place)
        add_listed_user(_id(one), (page.get("__twarc") or {}).get("url", ""), place, collected)
    elif keys.isdisjoint(_NOTICES):
        collected.count(UNKNOWN)
    else:
        collected.count("notices of deletions, limits or errors, which are no tweets")
        if deleted := _id((one.get("delete") or {}).get("status") or {}):
            collected.deleted.add(deleted)


def _v1_text(tweet: _Object) -> tuple[str, bool]:
    """The longest text that a tweet has, and whether even that is cut short."""
    whole = (tweet.get("extended_tweet") or {}).get("full_text") or tweet.get("full_text")
    if whole is not None:
        return whole.strip(), False
    return tweet["text"].strip(), tweet.get("truncated") is True


def _v2_tweet(tweet: _Object, author: str, users: dict[str, _Object], tweets: dict[str, _Object]) -> Tweet:
    text = _v2_text(tweet)
    handle = retweeted(text)
    reference = next(
        (one for one in tweet.get("referenced_tweets") or () if one["type"] == "retweeted"), None
    )
    versions = tweet.get("edit_history_tweet_ids")
    # twarc's flattening puts the original's fields into the reference.
    original = tweets.get(_id(reference), reference) if reference else {}
    if "text" in original:
        its_author = original.get("author") or users.get(id_text(original.get("author_id")), {})
        text = as_retweet(handle or _handle(its_author), _v2_text(original))
    return Tweet(
        _id(tweet),
        author,
        text,
        tweet.get("created_at"),
        (tweet.get("public_metrics") or {}).get("like_count"),
        *_point((tweet.get("geo") or {}).get("coordinates")),
        first_id=id_text(versions[0]) if isinstance(versions, list) and versions else "",
        is_retweet=bool(reference),
        is_cut=bool(handle) and "text" not in original and text.endswith("…"),
        has_media=bool((tweet.get("attachments") or {}).get("media_keys")),
    )


def _v2_text(tweet: _Object) -> str:
    text: str = tweet["text"].strip()
    return with_note(text, note) if (note := (tweet.get("note_tweet") or {}).get("text")) else text


def _point(geometry: _Object | None) -> tuple[Any, Any]:
    first, second = (geometry or {}).get("coordinates") or (None, None)
    return first, second


def _id(one: _Object) -> str:
    """In v1.1 "id" is a number, which JavaScript rounds."""
    return id_text(one.get("id_str") or one.get("id"))


def _handle(user: _Object) -> str:
    return id_text(user.get("screen_name") or user.get("username"))
