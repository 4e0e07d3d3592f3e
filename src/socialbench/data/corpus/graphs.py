"""Converting between a networkx graph and the `users` and `follows` tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbench.data.corpus.cells.values import as_text
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import column_named
from socialbench.errors import InputError

if TYPE_CHECKING:
    import networkx as nx


_EDGE_COLUMNS = ("weight", "post_ids")


def tables_of(graph: nx.Graph[Any]) -> dict[str, tuple[pd.DataFrame, Origin]]:
    """Node attributes become columns of `users`, and edges become `follows`."""
    ids = {
        node: str(node) if isinstance(node, tuple | frozenset) else as_text(node).strip() for node in graph
    }
    if len(set(ids.values())) < len(ids):
        raise InputError("two nodes of the graph are the same as text, such as 7 and '7'. Rename one.")
    users = [
        {name: value for name, value in data.items() if column_named(name, "users") != "user_id"}
        | {"user_id": ids[node]}
        for node, data in graph.nodes(data=True)
    ]
    edges = [
        (ids[source], ids[target], *map(data.get, _EDGE_COLUMNS))
        for source, target, data in graph.edges(data=True)
    ]
    follows = pd.DataFrame(edges, columns=["user_id", "follows_id", *_EDGE_COLUMNS])
    follows = follows.drop(columns=[name for name in _EDGE_COLUMNS if follows[name].isna().all()])
    return {
        "users": (
            pd.DataFrame(users or {"user_id": []}),
            Origin("the graph", "node", names=list(ids.values())),
        ),
        "follows": (
            follows,
            Origin("the graph", "edge", names=[f"{edge[0]} to {edge[1]}" for edge in edges]),
        ),
    }


def both_ways(follows: pd.DataFrame) -> pd.DataFrame:
    """Adds the reverse of each edge, numbered after the others."""
    edges = follows[follows["user_id"] != follows["follows_id"]]
    back = edges.rename(columns={"user_id": "follows_id", "follows_id": "user_id"})
    return pd.concat([follows, back.set_axis(back.index + follows.index.max() + 1)]) if len(back) else follows


def graph_of(tables: Mapping[str, pd.DataFrame]) -> nx.DiGraph[str]:
    # Imported here because it is slow to load, and nothing else needs it.
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    for row in _filled_cells(tables.get("users", pd.DataFrame())):
        graph.add_node(row.pop("user_id"), **row)
    for row in _filled_cells(tables.get("follows", pd.DataFrame())):
        pair = row.pop("user_id"), row.pop("follows_id")
        if not graph.has_edge(*pair):
            graph.add_edge(*pair, **row)
        else:
            edge = graph.edges[pair]
            edge["weight"] = max(edge.get("weight", 1.0), row.get("weight", 1.0))
            # An edge without post_ids stays whichever posts are held out.
            if (named := edge.pop("post_ids", ())) and row.get("post_ids"):
                edge["post_ids"] = tuple(dict.fromkeys(named + row["post_ids"]))
    return graph


def _filled_cells(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {str(name): value for name, value in row.items() if value not in ("", ()) and not pd.isna(value)}
        for row in frame.to_dict("records")
    ]
