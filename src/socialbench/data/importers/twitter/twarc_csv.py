"""The CSV files of twarc-csv (API v2) and of twarc 1 (API v1.1)."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import ColumnKind
from socialbench.data.importers.twitter.api import NOT_TWITTERS, add_listed_user
from socialbench.data.importers.twitter.collection import Collected, Place
from socialbench.data.importers.twitter.tweets import MALFORMED, Tweet, as_retweet, retweeted
from socialbench.data.io.delimited import read_delimited
from socialbench.data.io.headings import Headings

_Row = Mapping[str, str]
_RowReader = Callable[[_Row, Place, Collected], None]

_COLUMNS = """id text created_at user_id user_name user_screen_name tweet_type retweet_or_quote_screen_name
    favorite_count coordinates media author_id author.id author.name author.username referenced_tweets
    referenced_tweets.retweeted.id retweeted_username public_metrics.like_count edit_history_tweet_ids
    geo.coordinates.coordinates attachments.media_keys name username __twarc.url""".split()  # noqa: SIM905
# twarc-csv writes a line break as \n, and does not escape a backslash.
_LINE_BREAK = "\\n"


def row_reader(header: str) -> _RowReader | None:
    """None unless twarc has written a file with this first line."""
    headings = set(re.findall(r"[\w.]+", header))
    if {"id", "text"} <= headings:
        if headings & {"tweet_type", "user_screen_name"}:
            return _read_v1
        if headings & {"author_id", "author.id", "conversation_id", "public_metrics.like_count"}:
            return _read_v2
    elif {"id", "username"} <= headings and headings & {"__twarc.url", "public_metrics.followers_count"}:
        return _read_user
    return None


def read_csv(path: Path, encoding: str, read_row: _RowReader, collected: Collected) -> Origin:
    kinds: dict[str, ColumnKind] = {name: "prose" if name == "text" else "id" for name in _COLUMNS}
    frame, origin = read_delimited(path, Headings(kinds), encoding)
    headings = [heading.strip() for heading in frame.columns]
    columns = {name: frame.iloc[:, headings.index(name)].tolist() for name in _COLUMNS if name in headings}
    for number, *cells in zip(frame.index.tolist(), *columns.values(), strict=True):
        try:
            read_row(defaultdict(str, zip(columns, cells, strict=True)), (origin, number), collected)
        except MALFORMED:
            origin.reject(NOT_TWITTERS, {number: ""})
    return origin


def _read_v1(row: _Row, place: Place, collected: Collected) -> None:
    is_retweet = row["tweet_type"] == "retweet"
    tweet = Tweet(
        row["id"].strip(),
        row["user_id"].strip() or row["user_screen_name"].strip().lower(),
        _marked(row["text"], row["retweet_or_quote_screen_name"]) if is_retweet else row["text"],
        row["created_at"],
        row["favorite_count"],
        *_point(row["coordinates"]),
        is_retweet=is_retweet,
        has_media=bool(row["media"]),
    )
    collected.add_user(tweet.user_id, row["user_name"], row["user_screen_name"], place)
    collected.add_tweet(tweet, place)


def _read_v2(written: _Row, place: Place, collected: Collected) -> None:
    row = _decoded(written)
    # Early releases keep all references in one cell.
    is_retweet = bool(row["referenced_tweets.retweeted.id"]) or "retweeted" in row["referenced_tweets"]
    text = row["text"]
    tweet = Tweet(
        row["id"].strip(),
        (row["author_id"] or row["author.id"]).strip(),
        _marked(text, row["retweeted_username"]) if is_retweet else text,
        row["created_at"],
        row["public_metrics.like_count"],
        *_point(row["geo.coordinates.coordinates"]),
        first_id=next(iter(re.findall(r"\d+", row["edit_history_tweet_ids"])), ""),
        is_retweet=is_retweet,
        is_cut=bool(retweeted(text)) and text.endswith("…"),
        has_media=bool(row["attachments.media_keys"]),
    )
    collected.add_user(tweet.user_id, row["author.name"], row["author.username"], place)
    collected.add_tweet(tweet, place)


def _read_user(written: _Row, place: Place, collected: Collected) -> None:
    row = _decoded(written)
    collected.add_user(row["id"].strip(), row["name"], row["username"], place)
    add_listed_user(row["id"].strip(), row["__twarc.url"], place, collected)


def _decoded(row: _Row) -> _Row:
    """With twarc-csv's --json-encode-text or --json-encode-all, every text is in JSON, even the id."""
    if row["id"].startswith('"'):
        return defaultdict(str, {name: json.loads(c) if c[:1] == '"' else c for name, c in row.items()})
    return defaultdict(str, row, text=row["text"].replace(_LINE_BREAK, "\n"))


def _marked(text: str, handle: str) -> str:
    """Both tools give a retweet its original's text, without the mark, where they have that text."""
    named = retweeted(text)
    return text if named and handle.lower() in ("", named.lower()) else as_retweet(handle, text)


def _point(cell: str) -> tuple[str, str]:
    longitude, latitude = re.findall(r"[^\s,\[\]]+", cell) or ("", "")
    return longitude, latitude
