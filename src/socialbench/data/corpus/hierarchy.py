"""Checks that span the tables of a topic hierarchy."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

import pandas as pd

from socialbench.data.corpus.origin import Origin
from socialbench.errors import InputError
from socialbench.text.chunks import is_in

_TOPIC_COLUMNS = (("topics", "parent_id"), ("items", "topics"), ("user_topics", "topic_id"))


def check_hierarchy(tables: dict[str, pd.DataFrame], origins: Mapping[str, Origin]) -> None:
    """Where there is a `topics` table, every topic named must be in it, and none be its own ancestor.

    Only the link to an unknown topic is left out, or all that lies below the row would go with it.
    """
    if "topics" not in tables:
        return
    for table, column in _TOPIC_COLUMNS:
        if table in tables and column in tables[table]:
            named = tables[table][column].explode().dropna()
            unknown = named[(named != "") & ~is_in(named, tables["topics"]["topic_id"])]
            if len(unknown):
                cause = f"topic {{}} is not in {origins['topics'].name}"
                origins[table].reject(cause, unknown[~unknown.index.duplicated()])
                tables[table] = _unlinked(tables[table], column, set(unknown))
    _refuse_cycle(tables["topics"], origins["topics"])


def _unlinked(frame: pd.DataFrame, column: str, unknown: set[str]) -> pd.DataFrame:
    if column == "topics":
        known = frame[column].map(lambda topics: tuple(topic for topic in topics if topic not in unknown))
        return frame.assign(topics=known)
    is_known = ~frame[column].isin(unknown)
    if column == "topic_id":
        return frame[is_known]
    is_root = ~frame["topic_id"].isin(frame["topic_id"][is_known]) & ~frame["topic_id"].duplicated()
    return frame.assign(parent_id=frame[column].where(is_known, ""))[is_known | is_root]


def _refuse_cycle(topics: pd.DataFrame, origin: Origin) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for topic, parent in zip(topics["topic_id"], topics.get("parent_id", []), strict=False):
        sorter.add(topic, parent)
    try:
        sorter.prepare()
    except CycleError as cycle:
        raise InputError(f"{origin.name}: topics form a cycle: {' > '.join(cycle.args[1])}.") from None
