"""The leaderboard as CSV."""

import csv
import io
import json
from collections.abc import Iterable

from socialbench.reporting.boards import Board, Row

_LEADING = (
    "task", "dataset", "simulated", "data", "protocol", "method", "settings", "transductive",
    "metric", "score", "low", "high", "rank", "tied_with_best", "seeds", "seconds",
)  # fmt: skip
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def leaderboard_csv(boards: Iterable[Board]) -> str:
    """One row for each board's method and settings. A metric that its task lacks is left empty."""
    rows = [_fields(row) for board in boards for row in board.rows]
    text = io.StringIO()
    columns = dict.fromkeys([*_LEADING, *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _fields(row: Row) -> dict[str, object]:
    record = row.first
    low, high = row.interval or (None, None)
    return {
        "task": record.task,
        "dataset": record.dataset,
        "simulated": record.simulated,
        # The prefix keeps a spreadsheet from reading a digest such as 12e45678 as a number.
        "data": f"sha256:{record.digests.data[:12]}",
        "protocol": record.protocol,
        "method": record.method,
        "settings": record.settings,
        "transductive": record.transductive,
        "metric": record.metric,
        "score": row.score,
        "low": low,
        "high": high,
        "rank": row.rank,
        "tied_with_best": row.tied_with_best,
        "seeds": len(row.records),
        "seconds": row.seconds,
        **row.metrics,
    }


def _cell(value: object) -> object:
    if isinstance(value, bool | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        return round(value, 6)
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        # Otherwise a spreadsheet would run it as a formula.
        return f"'{value}"
    return value
