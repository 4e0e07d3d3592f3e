"""What the HTML page shows of a board besides its table, from the records' aggregates."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from socialbench.reporting.boards import Board, Row

MAX_CLASSES_DRAWN = 30
_CONFUSIONS_LISTED = 12


@dataclass(frozen=True)
class Grouping:
    name: str
    measure: str
    sizes: dict[str, int]
    rows: list[tuple[Row, list[float | None]]]


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    counts: list[list[int]]
    """Truth by prediction."""

    @property
    def commonest(self) -> list[tuple[str, str, int]]:
        counts = np.array(self.counts) * (1 - np.eye(len(self.counts), dtype=int))
        order = np.argsort(-counts, axis=None, kind="stable")[:_CONFUSIONS_LISTED]
        cells = zip(*np.unravel_index(order, counts.shape), strict=True)
        return [(self.classes[a], self.classes[b], int(counts[a, b])) for a, b in cells if counts[a, b]]


def groupings(board: Board) -> list[Grouping]:
    """The error where records have accuracy by group, and otherwise the main metric. Seeds are averaged."""
    tables = []
    for name, groups in board.first.aggregates.get("groups", {}).items():
        metrics = next(iter(groups.values()))
        metric = "accuracy" if "accuracy" in metrics else board.first.metric
        if metric in metrics:
            rows = [(row, [_group_score(row, name, group, metric) for group in groups]) for row in board.rows]
            measure = "share of wrong answers" if metric == "accuracy" else f"{metric}, higher is better"
            sizes = {group: scores["size"] for group, scores in groups.items()}
            tables.append(Grouping(name, measure, sizes, rows))
    return tables


def _group_score(row: Row, grouping: str, group: str, metric: str) -> float | None:
    values: list[Any] = [
        record.aggregates.get("groups", {}).get(grouping, {}).get(group, {}).get(metric)
        for record in row.records
    ]
    return None if None in values else 1 - fmean(values) if metric == "accuracy" else fmean(values)


def confusion(row: Row) -> Confusion | None:
    aggregates = row.first.aggregates
    return Confusion(aggregates["classes"], aggregates["confusion"]) if "confusion" in aggregates else None


def clusters(row: Row) -> list[dict[str, Any]]:
    """The clusters that have top words, largest first."""
    worded = [cluster for cluster in row.first.aggregates.get("clusters", ()) if cluster["words"]]
    return sorted(worded, key=lambda cluster: -cluster["size"])
