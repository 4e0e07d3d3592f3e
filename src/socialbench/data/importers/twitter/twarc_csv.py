"""The CSV files of twarc-csv (API v2) and of twarc 1 (API v1.1)."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.numeric_ids import id_text
from socialbench.data.importers.twitter.api import NOT_TWITTERS, add_listed_user
from socialbench.data.importers.twitter.collection import Collected, Place
from socialbench.data.importers.twitter.tweets import MALFORMED, Tweet, as_retweet, retweeted
from socialbench.data.io.delimited import header_of, read_delimited
from socialbench.data.io.headings import Headings

_Row = Mapping[str, str]
RowReader = Callable[[_Row, Place, Collected], None]

# Headings match whatever their punctuation: author_id is author.id too, and username is twarc 1's user_name.
_COLUMNS = """id text full_text created_at user_id username user_screen_name tweet_type favorite_count media
    retweet_or_quote_screen_name coordinates author_id author.name author.username conversation_id
    referenced_tweets referenced_tweets.retweeted.id retweeted_username public_metrics.like_count
    edit_history_tweet_ids geo.coordinates.coordinates attachments.media_keys name __twarc.url
    public_metrics.followers_count""".split()  # noqa: SIM905
_HEADINGS = Headings({name: "prose" if name.endswith("text") else "id" for name in _COLUMNS})
# twarc-csv writes a line break as \n, and does not escape a backslash.
_LINE_BREAK = "\\n"


def row_reader(path: Path, encoding: str) -> RowReader | None:
    """None unless the file has twarc's columns, of which a user may have deleted most."""
    names = set(header_of(path, _HEADINGS, encoding)[0])
    if names & {"text", "full_text"}:
        if names & {"author_id", "author.username", "conversation_id", "public_metrics.like_count"}:
            return _read_v2
        if names & {"tweet_type", "user_screen_name"} or (
            "id" in names and names & {"user_id", "created_at"}
        ):
            return _read_v1
    elif {"id", "username"} <= names and names & {"__twarc.url", "public_metrics.followers_count"}:
        return _read_user
    return None


def read_csv(path: Path, encoding: str, read_row: RowReader, collected: Collected) -> Origin:
    frame, origin = read_delimited(path, _HEADINGS, encoding)
    columns: dict[str, list[str]] = {}
    for position, heading in enumerate(frame.columns):
        if name := _HEADINGS.column(heading):
            filled: list[str] = frame.iloc[:, position].str.strip().tolist()
            columns[name] = [new or old for new, old in zip(filled, columns.get(name, filled), strict=True)]
    for number, *cells in zip(frame.index.tolist(), *columns.values(), strict=True):
        try:
            read_row(defaultdict(str, zip(columns, cells, strict=True)), (origin, number), collected)
        except MALFORMED:
            origin.reject(NOT_TWITTERS, {number: ""})
    return origin


def _read_v1(row: _Row, place: Place, collected: Collected) -> None:
    is_retweet = row["tweet_type"] == "retweet"
    text = row["full_text"] or row["text"]
    tweet = Tweet(
        id_text(row["id"]),
        id_text(row["user_id"]) or (row["user_screen_name"] or row["username"]).lower(),
        _marked(text, row["retweet_or_quote_screen_name"]) if is_retweet else text,
        row["created_at"],
        row["favorite_count"],
        *_point(row["coordinates"]),
        is_retweet=is_retweet,
        has_media=bool(row["media"]),
    )
    collected.add_user(tweet.user_id, row["username"], row["user_screen_name"], place)
    collected.add_tweet(tweet, place)


def _read_v2(written: _Row, place: Place, collected: Collected) -> None:
    row = _decoded(written)
    # Early releases keep all references in one cell.
    is_retweet = bool(row["referenced_tweets.retweeted.id"]) or "retweeted" in row["referenced_tweets"]
    text = row["full_text"] or row["text"]
    tweet = Tweet(
        id_text(row["id"]),
        id_text(row["author_id"]) or row["author.username"].lower(),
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
    collected.add_user(id_text(row["id"]), row["name"], row["username"], place)
    add_listed_user(id_text(row["id"]), row["__twarc.url"], place, collected)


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
