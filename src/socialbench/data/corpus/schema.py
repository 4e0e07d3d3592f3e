"""The tables of a corpus, and their columns."""

import re
from dataclasses import dataclass
from typing import Literal

ColumnKind = Literal[
    "id", "ids", "tags", "text", "path", "label", "open label", "split",
    "time", "flag", "count", "year", "number", "weight", "latitude", "longitude",
]  # fmt: skip


@dataclass(frozen=True)
class TableSchema:
    columns: dict[str, ColumnKind]
    required: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """The primary key: rows that share it are merged, and must agree in the other columns."""


TABLES = {
    "users": TableSchema(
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
    "posts": TableSchema(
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
    "follows": TableSchema(
        {"user_id": "id", "follows_id": "id", "weight": "weight", "post_ids": "ids"},
        required=("user_id", "follows_id"),
    ),
    "topics": TableSchema(
        {"topic_id": "id", "name": "text", "parent_id": "id", "description": "text"},
        required=("topic_id", "name"),
        key=("topic_id", "parent_id"),
    ),
    "items": TableSchema(
        {"item_id": "id", "title": "text", "topics": "ids"},
        required=("item_id", "title"),
        key=("item_id",),
    ),
    "user_topics": TableSchema(
        {"user_id": "id", "topic_id": "id"},
        required=("user_id", "topic_id"),
        key=("user_id", "topic_id"),
    ),
    "impressions": TableSchema(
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
    "history": TableSchema(
        {"user_id": "id", "item_id": "id", "time": "time"}, required=("user_id", "item_id")
    ),
}


USER_ID_COLUMNS = (
    ("posts", "user_id"),
    ("follows", "user_id"),
    ("follows", "follows_id"),
    ("user_topics", "user_id"),
    ("impressions", "user_id"),
    ("history", "user_id"),
)
"""The columns outside `users` that name a user."""


def column_named(heading: object, table: str) -> str | None:
    """The column that a heading names: "User ID" is `user_id`."""
    wanted = name_key(str(heading))
    return next((name for name in TABLES[table].columns if name_key(name) == wanted), None)


def table_named(stem: str) -> str | None:
    return next((name for name in TABLES if name_key(name) == name_key(stem)), None)


def name_key(name: str) -> str:
    """For matching names whatever their case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name).lower() or name.strip()
