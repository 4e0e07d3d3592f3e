"""Checking the ids by which one table refers to another."""

import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd

from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import USER_ID_COLUMNS
from socialbench.text.chunks import is_in

log = logging.getLogger(__name__)

_FOREIGN_KEYS = {
    ("users", "user_id"): USER_ID_COLUMNS,
    ("items", "item_id"): (("impressions", "item_id"), ("history", "item_id")),
    ("impressions", "user_id"): (("user_topics", "user_id"), ("history", "user_id")),
}
# Without a table of users, these are all that a user's id can be compared with.
_WITHOUT_USERS = {
    ("posts", "user_id"): (("follows", "user_id"), ("follows", "follows_id")),
    ("follows", "user_id"): (("follows", "follows_id"),),
}
_NUMBER = r"^0*([0-9]+?)(?:\.0+)?$"


def check_foreign_keys(tables: dict[str, pd.DataFrame], origins: Mapping[str, Origin]) -> None:
    """An unknown id is allowed. A known one in another spelling, such as 7 for 007, is a fault of its row."""
    for (table, column), uses in (_FOREIGN_KEYS | ({} if "users" in tables else _WITHOUT_USERS)).items():
        for other, name in uses:
            if column in tables.get(table, ()) and name in tables.get(other, ()):
                used = tables[other][name]
                home = "there" if (table, column) in _FOREIGN_KEYS else "in a table of users"
                respelt = _respelt(tables[table][column], used, origins[table], origins[other], home)
                if len(respelt):
                    tables[other] = tables[other].drop(respelt)


def _respelt(
    listed: "pd.Series[str]", rows: "pd.Series[str]", listing: Origin, using: Origin, home: str
) -> "pd.Index[Any]":
    listed, used = listed.drop_duplicates(), rows.drop_duplicates()
    used = used[used != ""]
    unknown = used[~is_in(used, listed)]
    if not len(unknown):
        return unknown.index
    # 7 beside 007 may be another user, where both are in use. Nobody has two accounts that differ in case.
    candidates = listed[~is_in(listed, used) | ~listed.str.fullmatch(_NUMBER)]
    bare, bare_candidates = _bare(unknown), _bare(candidates)
    is_respelt = is_in(bare, bare_candidates)
    if is_respelt.any():
        twin = candidates[bare_candidates == bare[is_respelt].iloc[0]].iloc[0]
        where = (
            f"the {listed.name} of {listing.name}"
            if listed.name != used.name and listing is using
            else listing.name
        )
        using.reject(
            f"{used.name} {{}} is not in {where}, which has {twin!r}. Ids are text, so spell them the same; "
            f"if they do differ, list both {home}",
            rows := rows[is_in(rows, unknown[is_respelt])],
        )
        return rows.index
    if len(unknown) == len(used) and used.name != "follows_id":
        log.warning("No %s of %s is in %s.", used.name, using.name, listing.name)
    return unknown.index[:0]


def _bare(ids: "pd.Series[str]") -> "pd.Series[str]":
    ids = ids if ids.str.isascii().all() else ids.str.normalize("NFKC")
    return ids.str.replace(_NUMBER, r"\1", regex=True).str.lower().str.removeprefix("@")
