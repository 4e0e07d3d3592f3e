"""Gathering the tweets, users and follows of many files, each once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from socialbench.data.corpus.cells.values import as_text
from socialbench.data.corpus.origin import Origin, Table
from socialbench.data.importers.twitter.tweets import Tweet, finished

Place = tuple[Origin, int]
"""A file, and a line of it."""

_POST_COLUMNS = ("post_id", "user_id", "text", "time", "likes", "longitude", "latitude", "image", "video")


@dataclass
class _Rows(Origin):
    """The origin of a table to which one line, such as a page of a search, may give many rows."""

    places: Sequence[Place] = ()

    def place(self, number: Any) -> str:
        origin, line = self.places[int(number)]
        return origin.place(line)


class Collected:
    def __init__(self, name: str) -> None:
        self.summary = _Rows(name)
        """It counts what was merged or left out, in whichever file."""
        self.handles: defaultdict[str, set[str]] = defaultdict(set)
        """The users who have had each handle, in lower case."""
        self.context: set[str] = set()
        """The ids of tweets that came only because another refers to them."""
        self.deleted: set[str] = set()
        self._tweets: dict[object, tuple[Tweet, Place]] = {}
        self._users: dict[str, tuple[str, Place]] = {}
        self._follows: dict[tuple[str, str], Place] = {}

    def count(self, change: str, number: int = 1) -> None:
        self.summary.count("", change, number)

    def add_tweet(self, tweet: Tweet, place: Place) -> None:
        key: object = tweet.first_id or tweet.post_id
        if not (tweet.post_id.isascii() and tweet.post_id.isdecimal()):
            # It may be empty or rounded, and so the id of many tweets. The corpus judges it.
            key = len(self._tweets)
        elif key in self._tweets:
            earlier = self._tweets[key][0]
            if len({earlier.user_id, tweet.user_id} - {""}) > 1:
                place[0].reject("tweet {} is listed before, with another author", {place[1]: tweet.post_id})
                return
            if earlier.post_id == tweet.post_id:
                self.count("tweets that were collected again, merged with the earlier copy")
                tweet = _merged(earlier, tweet)
            else:
                self.count("earlier versions of edited tweets, left out")
                if (len(earlier.post_id), earlier.post_id) > (len(tweet.post_id), tweet.post_id):
                    return
        self._tweets[key] = tweet, place

    def add_user(self, user: str, name: object, handle: object, place: Place) -> None:
        name, handle = ("" if cell is None else as_text(cell).strip() for cell in (name, handle))
        if user:
            self._users[user] = name or self._users.get(user, ("",))[0] or handle, place
        if user and handle:
            self.handles[handle.lower()].add(user)

    def add_follow(self, user: str, followed: str, place: Place) -> None:
        self._follows.setdefault((user, followed), place)

    def tables(self) -> dict[str, Table]:
        """Those that have a row."""
        kept = [
            (finished(tweet), place)
            for tweet, place in self._tweets.values()
            if tweet.post_id not in self.deleted
        ]
        tweets = [tweet for tweet, _ in kept]
        self._count_losses(tweets)
        self.summary.places = [place for _, place in kept]
        posts = {name: [getattr(tweet, name) for tweet in tweets] for name in _POST_COLUMNS}
        posts = {name: cells for name, cells in posts.items() if any(c not in (None, "", ()) for c in cells)}
        users = {"user_id": list(self._users), "name": [name for name, _ in self._users.values()]}
        follows = {
            "user_id": [user for user, _ in self._follows],
            "follows_id": [to for _, to in self._follows],
        }
        name = self.summary.name
        tables: dict[str, Table] = {
            "users": (_frame(users), _Rows(name, places=[place for _, place in self._users.values()])),
            "posts": (_frame(posts), self.summary),
            "follows": (_frame(follows), _Rows(name, places=list(self._follows.values()))),
        }
        return {table: (frame, origin) for table, (frame, origin) in tables.items() if len(frame)}

    def _count_losses(self, tweets: Collection[Tweet]) -> None:
        ids = (id for tweet, _ in self._tweets.values() for id in (tweet.post_id, tweet.first_id))
        counts = {
            "tweets that a notice says were deleted, left out": len(self._tweets) - len(tweets),
            "tweets that are only in includes, left out": len(self.context.difference(ids)),
            "retweets, whose likes are the original's and were left empty": sum(t.is_retweet for t in tweets),
            "tweets that are cut short, with no whole text in the files": sum(t.is_cut for t in tweets),
            "tweets whose author the files do not give": sum(not t.user_id for t in tweets),
            "tweets whose media are links, which are never fetched": sum(
                t.has_media and not (t.image or t.video) for t in tweets
            ),
        }
        for change, number in counts.items():
            self.count(change, number)


def _merged(earlier: Tweet, later: Tweet) -> Tweet:
    """The later copy's cells, where it has them. Either may have the whole text."""
    merged = Tweet._make(
        old if new in (None, "", ()) else new for old, new in zip(earlier, later, strict=True)
    )
    whole = max(later, earlier, key=lambda tweet: (not tweet.is_cut, len(tweet.text)))
    return merged._replace(text=whole.text, is_cut=whole.is_cut)


def _frame(columns: dict[str, list[Any]]) -> pd.DataFrame:
    # As objects, since pandas would round whole numbers that stand beside a missing one.
    return pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in columns.items()})
