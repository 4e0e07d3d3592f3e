"""The user's own `users` and `follows` tables beside a platform's files, which may name a user by handle."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from socialbench.data.corpus.cleaning import clean_table
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin, Table, join_tables
from socialbench.data.corpus.schema import TABLES, name_key
from socialbench.data.io.file_types import read_table
from socialbench.data.io.headings import Headings
from socialbench.text.chunks import is_in

OWN_TABLES = ("users", "follows")
LABELS = "gender|age|birth.?year|region"
"""A pattern for their headings."""
_IDS, _HANDLES = ("userid", "authorid", "id"), ("username", "screenname", "userscreenname", "handle")


def add_own_table(
    table: str, path: Path, tables: dict[str, Table], handles: Mapping[str, set[str]], options: ReadOptions
) -> None:
    headings = Headings(TABLES[table].columns, dict.fromkeys((*_IDS, *_HANDLES), "user_id"), table=table)
    frame, origin = read_table(path, headings, options.encoding)
    written = [name_key(str(heading)) for heading in frame.columns]
    key = next((name for name in (*_IDS, *_HANDLES) if name in written), None)
    # Of the columns that name the user, the first is enough.
    kept = [name == key or name not in (*_IDS, *_HANDLES) for name in written]
    names = [
        "user_id" if name == key else heading for name, heading in zip(written, frame.columns, strict=True)
    ]
    frame = clean_table(table, frame.set_axis(names, axis=1).loc[:, kept], origin, options)
    for name in frame.columns.intersection(["user_id", "follows_id"]):
        frame = _by_id(frame, name, name == "user_id" and key in _HANDLES, handles, origin)
    if table not in tables:
        tables[table] = frame, origin
        return
    collected, theirs = tables[table]
    if table == "users":
        is_known = is_in(frame["user_id"], collected["user_id"])
        origin.count("", "users who are in none of the platform's files", (~is_known).sum())
        by_id = collected.drop_duplicates("user_id").set_index("user_id")
        for name in by_id.columns:
            known = frame["user_id"].map(by_id[name])
            given = frame[name].astype(object) if name in frame else known
            frame[name] = given.where(given.notna() & (given != ""), known)
        collected = collected[~is_in(collected["user_id"], frame["user_id"])]
    else:
        pairs = pd.MultiIndex.from_frame(collected)
        collected = collected[~pairs.isin(pd.MultiIndex.from_frame(frame[["user_id", "follows_id"]]))]
    tables[table] = join_tables(str(path), [(frame, origin), (collected, theirs)])


def _by_id(
    frame: pd.DataFrame, column: str, has_handles: bool, handles: Mapping[str, set[str]], origin: Origin
) -> pd.DataFrame:
    """Digits alone are an id, unless the heading says that they are a handle."""
    owners = [
        handles.get(cell.lower().removeprefix("@"), {cell}) if has_handles or not cell.isdecimal() else {cell}
        for cell in frame[column].tolist()
    ]
    is_shared = pd.Series([len(users) > 1 for users in owners], frame.index, bool)
    origin.reject("{} has been the handle of several users; give the id", frame[column][is_shared])
    return frame.assign(**{column: pd.Series(map(min, owners), frame.index, "str")})[~is_shared]
