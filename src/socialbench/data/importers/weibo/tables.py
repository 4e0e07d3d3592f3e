"""A corpus's tables from the files of a crawl, in which a post or a profile may come many times."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from socialbench.data.corpus.cells.ids import PLAIN_ID
from socialbench.data.corpus.cells.missing import is_missing
from socialbench.data.corpus.origin import Origin, Table, join_tables
from socialbench.data.corpus.schema import TABLES
from socialbench.data.importers.numeric_ids import id_text
from socialbench.data.importers.weibo.downloads import Downloads
from socialbench.data.importers.weibo.files import CrawlFile
from socialbench.data.importers.weibo.ids import post_id
from socialbench.data.importers.weibo.layouts import Layout
from socialbench.data.importers.weibo.texts import as_repost, with_topics_apart, without_place
from socialbench.data.io.compression import unpacked_name

_ID = re.compile(PLAIN_ID)
_NO_AUTHOR = (
    "the post's author is not known; name the file by its user's id, as the tool does: 1234567890.csv"
)


def table_of(table: str, file: CrawlFile, layout: Layout, downloads: Downloads) -> Table:
    """One layout's rows in one file. `crawled` says how late each is."""
    origin = Origin(file.origin.name, file.origin.unit, names=file.origin.names)
    records = file.records[layout]
    cells: dict[str, Sequence[Any]] = {
        column: file.cells(layout, fields) for column, fields in layout.tables[table].items()
    }
    saved = file.path.stat().st_mtime
    crawled = [record.get("crawl_time") for record in records.values()]
    crawled = [time if isinstance(time, int | float) and 0 < time < 2**40 else saved for time in crawled]
    cells |= {name: list(map(id_text, cells[name])) for name in cells if name.endswith("_id")}
    if table == "posts":
        cells = _post_cells(cells, file, downloads)
    frame = pd.DataFrame(cells, list(records), dtype=object)
    frame["crawled"] = np.array(crawled, float) - 2**40 * (not layout.is_refreshed)
    if file.bad:
        frame = frame.drop(list(file.bad), errors="ignore")
    # A layout without profiles is of one user's timeline.
    if table == "posts" and "users" not in layout.tables:
        path = file.path.absolute()
        named = {"owner": file.owner, "file": unpacked_name(path).stem, "folder": path.parent.name}
        frame = frame.assign(**{name: pd.Series(cell, frame.index, object) for name, cell in named.items()})
    elif table == "users" and len(layout.tables) > 1:
        frame = frame[frame["user_id"] != ""]
    return frame, origin


def _post_cells(cells: dict[str, Sequence[Any]], file: CrawlFile, downloads: Downloads) -> dict[str, Any]:
    empty = [""] * len(cells["text"])
    ids = list(map(post_id, cells.get("post_id", empty), cells.pop("bid", empty)))
    texts = list(map(without_place, cells["text"], cells.pop("place", empty)))
    topics = cells.pop("topics", empty)
    media = [downloads.of(*post, file.path.parent) for post in zip(ids, cells["time"], strict=True)]
    return cells | {
        "post_id": ids,
        "text": list(map(with_topics_apart, texts, topics)),
        # Tags are found in the text. The list is for a text from which they have been taken out.
        "tags": [
            tuple(listed.split(",")) if listed and "#" not in text and not is_missing(listed) else ""
            for text, listed in zip(texts, topics, strict=True)
        ],
        "image": [images or "" for images, _ in media],
        "video": [video for _, video in media],
    }


def whole_tables(name: str, parts: dict[str, list[Table]]) -> dict[str, Table]:
    tables = {table: join_tables(f"the {table} of {name}", files) for table, files in parts.items()}
    if "users" in tables:
        tables["users"] = _users(*tables["users"])
    if "posts" in tables:
        tables["posts"] = _posts(*tables["posts"], tables["users"][0] if "users" in tables else None)
    if "follows" in tables:
        follows, origin = tables["follows"]
        tables["follows"] = follows.drop_duplicates(["user_id", "follows_id"]), origin
    return {table: (_filled_columns(table, frame), origin) for table, (frame, origin) in tables.items()}


def _users(rows: pd.DataFrame, origin: Origin) -> Table:
    """Where a post was sent from is not where its author lives, so one column never holds both."""
    rows = rows.reindex(
        columns=["user_id", "name", "gender", "birth_year", "region", "ip_location", "crawled"]
    )
    rows = rows.astype(object).fillna("")
    users = _latest(rows, "user_id")
    if not (users["region"] != "").any():
        located = rows[rows["ip_location"] != ""]
        counts = Counter(zip(located["user_id"].tolist(), located["ip_location"].tolist(), strict=True))
        commonest = dict(pair for pair, _ in reversed(counts.most_common()))
        users["region"] = pd.Series(
            [commonest.get(user, "") for user in users["user_id"]], users.index, object
        )
        origin.count("region", "taken from the commonest IP location, as no profile has one", len(commonest))
    elif unused := ((users["region"] == "") & (users["ip_location"] != "")).sum():
        origin.count("region", "with only an IP location, left empty, since others are from profiles", unused)
    return users, origin


def _posts(rows: pd.DataFrame, origin: Origin, users: pd.DataFrame | None) -> Table:
    quoting = ["original_id", "original_text", "original_author"]
    posts = _latest(
        rows.reindex(columns=rows.columns.union(["owner", "file", "folder", *quoting])), "post_id"
    )
    origin.count("", "rows that repeat a post, merged so that the later crawl wins", len(rows) - len(posts))
    names = {} if users is None else dict(zip(users["user_id"], users["name"], strict=True))
    posts = _with_authors(posts, names, origin)
    authors = (names.get(user) or user for user in posts["user_id"].tolist())
    by_id = dict(
        zip(posts["post_id"].tolist(), zip(authors, posts["text"].tolist(), strict=True), strict=True)
    )
    texts, unquoted = [], 0
    for text, its_id, original, author in posts[["text", *quoting]].to_numpy().tolist():
        if its_id and not original and not author:
            author, original = by_id.get(its_id, ("", ""))
            unquoted += not author
        texts.append(as_repost(text, author, original) if original else text)
    origin.count(
        "text", "of reposts whose original is not in the crawl, which have just their comment", unquoted
    )
    return posts.assign(text=pd.Series(texts, posts.index, object)), origin


def _with_authors(posts: pd.DataFrame, names: dict[str, str], origin: Origin) -> pd.DataFrame:
    """A timeline that was renamed may still have the name or id of a profile, or lie in a folder that has."""
    bearers = Counter(names.values())
    ids = {name: user for user, name in names.items() if name and bearers[name] == 1} | {u: u for u in names}
    authors = [
        stated or owner or ids.get(file) or ids.get(folder, "")
        for stated, owner, file, folder in posts[["user_id", "owner", "file", "folder"]].to_numpy().tolist()
    ]
    posts = posts.assign(user_id=pd.Series(authors, posts.index, object))
    is_lost = (posts["user_id"] == "") & (posts["file"] != "")
    origin.reject(_NO_AUTHOR, posts["user_id"][is_lost])
    return posts[~is_lost]


def _latest(rows: pd.DataFrame, key: str) -> pd.DataFrame:
    """Each key's last filled cells, in the order in which the keys first come, on the last one's line."""
    codes, keys = pd.factorize(rows[key])
    # Ids that are missing or rounded are not the same id.
    is_id = np.array([bool(text) and bool(_ID.fullmatch(text)) for text in keys.tolist()], bool)[codes]
    codes = pd.factorize(np.where(is_id, codes, len(keys) + np.arange(len(rows))))[0]
    order = np.argsort(rows["crawled"].to_numpy(float), kind="stable")
    cells = rows.drop(columns="crawled").astype(object).assign(line=rows.index).iloc[order]
    merged = cells.mask(cells == "").groupby(codes[order]).last()
    return merged.set_index("line").astype(object).fillna("")


def _filled_columns(table: str, frame: pd.DataFrame) -> pd.DataFrame:
    schema = TABLES[table]
    present = frame.columns.intersection(list(schema.columns))
    # A table of only bad rows keeps its columns, so that the error is about the rows.
    needed = schema.required if len(frame) else present
    return frame[[name for name in present if name in needed or (frame[name] != "").any()]]
