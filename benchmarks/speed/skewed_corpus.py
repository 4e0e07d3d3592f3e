"""A generated corpus with every table but images, in which a few users and items have most of the rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from socialbench.core.arrays import Ints

POSTS_PER_USER = 50
_SECONDS = 1_600_000_000, 1_700_000_000
_WORDS, _WORDS_PER_POST, _TAGS, _TOPICS, _SHOWN, _FOLLOWS = 50_000, 12, 2000, 10, 5, 10
_UNLABELLED = 0.1


def write_corpus(folder: Path, users: int) -> None:
    """Each user has a favourite topic, and each topic its own words, tags and items, with a long tail.

    The first user writes about a tenth of the posts, and nearly everyone follows them.
    """
    random, size, items = np.random.default_rng(0), users * POSTS_PER_USER, 2 * users

    def long_tailed(count: int, draws: int) -> Ints:
        return np.asarray((count ** random.random(draws)).astype(np.int64) - 1)

    def drawn(topic: Ints, count: int) -> Ints:
        own = np.where(random.random(len(topic)) < 0.3, topic, random.integers(_TOPICS, size=len(topic)))
        return np.asarray(long_tailed(count // _TOPICS, len(topic)) * _TOPICS + own)

    def texts(topic: Ints, length: int) -> "pd.Series[str]":
        first, *others = (words.take(drawn(topic, _WORDS)).reset_index(drop=True) for _ in range(length))
        return sum((" " + word for word in others), first)

    def partly(labels: Ints) -> "pd.Series[str]":
        return pd.Series(labels).astype("str").where(random.random(len(labels)) > _UNLABELLED, "")

    words = pd.Series(["".join(letters) for letters in random.choice([*"bcdfghklmnprstvaeiou"], (_WORDS, 7))])
    user, everyone = np.append(np.arange(users), long_tailed(users, size - users)), np.arange(users)
    topic = np.where(random.random(size) < 0.2, user % _TOPICS, random.integers(_TOPICS, size=size))
    tags = partly(drawn(topic, _TAGS))
    follower = np.repeat(everyone, _FOLLOWS)
    impression, item = np.arange(size) // _SHOWN, random.integers(items, size=size)
    viewer = random.permutation(user)[impression]
    tables: dict[str, dict[str, Any]] = {
        "users": {
            "user_id": everyone,
            "region": ("region " + partly(everyone % _TOPICS)).replace("region ", ""),
        },
        "follows": {
            "user_id": np.append(follower, everyone),
            "follows_id": np.append(drawn(follower % _TOPICS, users), np.zeros(users, np.int64)),
        },
        "posts": {
            "user_id": user,
            "item_id": drawn(topic, items),
            "text": texts(topic, _WORDS_PER_POST),
            "time": random.integers(*_SECONDS, size),
            "likes": long_tailed(1000, size),
            "category": partly(topic),
            "tags": tags.where(tags == "", tags + "|" + pd.Series(drawn(topic, _TAGS)).astype("str")),
        },
        "items": {
            "item_id": np.arange(items),
            "title": texts(np.arange(items) % _TOPICS, 4),
            "topics": np.arange(items) % _TOPICS,
        },
        "impressions": {
            "impression_id": impression,
            "user_id": viewer,
            "item_id": item,
            "clicked": partly(
                (random.random(size) < np.where((item - viewer) % _TOPICS, 0.1, 0.5)).astype(np.int64)
            ),
            "time": random.integers(*_SECONDS, size // _SHOWN)[impression],
        },
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
