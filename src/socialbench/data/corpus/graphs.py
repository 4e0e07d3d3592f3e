"""Converting between a networkx graph and the `users` and `follows` tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbench.data.corpus.cells import as_text
from socialbench.data.corpus.cleaning import Origin
from socialbench.data.corpus.schema import column_named
from socialbench.errors import InputError

if TYPE_CHECKING:
    import networkx as nx


_EDGE_COLUMNS = ("weight", "post_ids")
ORIGINS = {"users": Origin("the graph", "node"), "follows": Origin("the graph", "edge")}


def tables_of(graph: nx.Graph[Any]) -> dict[str, pd.DataFrame]:
    """Node attributes become columns of `users`. An undirected edge is a follow each way."""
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
    if not graph.is_directed():
        edges += [(target, source, *rest) for source, target, *rest in edges if source != target]
    follows = pd.DataFrame(edges, columns=["user_id", "follows_id", *_EDGE_COLUMNS])
    follows.index = pd.Index([f"{source} to {target}" for source, target, *_ in edges])
    follows = follows.drop(columns=[name for name in _EDGE_COLUMNS if follows[name].isna().all()])
    return {"users": pd.DataFrame(users or {"user_id": []}, list(ids.values())), "follows": follows}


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
