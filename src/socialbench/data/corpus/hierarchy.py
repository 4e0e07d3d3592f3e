"""Checks that span the tables of a topic hierarchy."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

import pandas as pd

from socialbench.data.corpus.cleaning import Origin
from socialbench.errors import InputError

_TOPIC_COLUMNS = (("topics", "parent_id"), ("items", "topics"), ("user_topics", "topic_id"))


def check_hierarchy(tables: Mapping[str, pd.DataFrame], origins: Mapping[str, Origin]) -> None:
    """Where there is a `topics` table, every topic named must be in it, and none be its own ancestor."""
    if "topics" not in tables:
        return
    topics = tables["topics"]
    for table, column in _TOPIC_COLUMNS:
        if table in tables and column in tables[table]:
            named = tables[table][column].explode().dropna()
            unknown = named[(named != "") & ~named.isin(topics["topic_id"])]
            if len(unknown):
                cause = f"topic {unknown.iloc[0]!r} is not in {origins['topics'].name}"
                raise origins[table].error(unknown.index[0], cause)
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for topic, parent in zip(topics["topic_id"], topics.get("parent_id", []), strict=False):
        sorter.add(topic, parent)
    try:
        sorter.prepare()
    except CycleError as cycle:
        raise InputError(
            f"{origins['topics'].name}: topics form a cycle: {' > '.join(cycle.args[1])}."
        ) from None
