"""Checking the ids by which one table refers to another."""

import logging
from collections.abc import Mapping

import pandas as pd

from socialbench.data.corpus.cleaning import Origin
from socialbench.data.corpus.schema import USER_ID_COLUMNS

log = logging.getLogger(__name__)

_FOREIGN_KEYS = {
    ("users", "user_id"): USER_ID_COLUMNS,
    ("items", "item_id"): (("impressions", "item_id"), ("history", "item_id")),
    ("impressions", "user_id"): (("user_topics", "user_id"), ("history", "user_id")),
}
_NUMBER = r"^0*([0-9]+?)(?:\.0+)?$"


def check_foreign_keys(tables: Mapping[str, pd.DataFrame], origins: Mapping[str, Origin]) -> None:
    """An unknown id is allowed, unless it is a known one that a spreadsheet changed, as 007 to 7."""
    for (table, column), uses in _FOREIGN_KEYS.items():
        for other, name in uses:
            if table in tables and name in tables.get(other, ()):
                _compare(tables[table][column], tables[other][name], origins[table], origins[other])


def _compare(listed: "pd.Series[str]", used: "pd.Series[str]", listing: Origin, using: Origin) -> None:
    listed, used = listed.drop_duplicates(), used.drop_duplicates()
    used = used[used != ""]
    unknown, unused = used[~used.isin(listed)], listed[~listed.isin(used)]
    bare_unknown, bare_unused = (ids.str.replace(_NUMBER, r"\1", regex=True) for ids in (unknown, unused))
    respelt = bare_unknown.isin(bare_unused)
    if respelt.any():
        twin = unused[bare_unused == bare_unknown[respelt].iloc[0]].iloc[0]
        raise using.error(
            respelt.idxmax(),
            f"{used.name} {unknown[respelt].iloc[0]!r} is not in {listing.name}, which has {twin!r}. Ids are "
            "text, so spell them the same; if they do differ, list both there",
        )
    if len(unknown) == len(used) > 0 and used.name != "follows_id":
        log.warning("No %s of %s is in %s.", used.name, using.name, listing.name)
