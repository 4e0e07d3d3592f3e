"""The tables of a corpus, and their columns."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "id", "ids", "tags", "text", "path", "label", "open label", "split",
    "time", "flag", "count", "year", "number", "weight", "latitude", "longitude",
]  # fmt: skip


@dataclass(frozen=True)
class Table:
    columns: dict[str, Kind]
    required: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """Rows that agree on these columns are one row, and must agree on the others."""


TABLES = {
    "users": Table(
        {
            "user_id": "id",
            "gender": "label",
            "age": "label",
            "birth_year": "year",
            "region": "open label",
            "name": "text",
            "split": "split",
        },
        required=("user_id",),
        key=("user_id",),
    ),
    "posts": Table(
        {
            "post_id": "id",
            "user_id": "id",
            "text": "text",
            "time": "time",
            "image": "path",
            "video": "path",
            "item_id": "id",
            "tags": "tags",
            "category": "open label",
            "likes": "count",
            "latitude": "latitude",
            "longitude": "longitude",
            "split": "split",
        },
        key=("post_id",),
    ),
    "follows": Table(
        {"user_id": "id", "follows_id": "id", "weight": "weight", "post_ids": "ids"},
        required=("user_id", "follows_id"),
    ),
    "topics": Table(
        {"topic_id": "id", "name": "text", "parent_id": "id", "description": "text"},
        required=("topic_id", "name"),
        key=("topic_id", "parent_id"),
    ),
    "items": Table(
        {"item_id": "id", "title": "text", "topics": "ids"},
        required=("item_id", "title"),
        key=("item_id",),
    ),
    "user_topics": Table(
        {"user_id": "id", "topic_id": "id"},
        required=("user_id", "topic_id"),
        key=("user_id", "topic_id"),
    ),
    "impressions": Table(
        {
            "user_id": "id",
            "item_id": "id",
            "clicked": "flag",
            "impression_id": "id",
            "time": "time",
            "split": "split",
        },
        required=("user_id", "item_id", "clicked"),
    ),
    "history": Table({"user_id": "id", "item_id": "id", "time": "time"}, required=("user_id", "item_id")),
}


USER_REFERENCES = (
    ("posts", "user_id"),
    ("follows", "user_id"),
    ("follows", "follows_id"),
    ("user_topics", "user_id"),
    ("impressions", "user_id"),
    ("history", "user_id"),
)
"""The columns outside `users` that name a user."""


def column_named(heading: object, table: str) -> str | None:
    """The column that a heading stands for, whatever its case and spacing: "User ID" is `user_id`."""
    wanted = letters(str(heading))
    return next((name for name in TABLES[table].columns if letters(name) == wanted), None)


def table_named(stem: str) -> str | None:
    return next((name for name in TABLES if letters(name) == letters(stem)), None)


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower() or name.strip()
