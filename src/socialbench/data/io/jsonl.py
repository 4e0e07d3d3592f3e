"""Reading JSON Lines: one object a line."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from socialbench.data.corpus.origin import Origin
from socialbench.data.io.headings import Headings
from socialbench.data.io.lines import numbered_lines

_MAX_KEYS = 10_000
_MAX_IGNORED_SHOWN = 20


def read_jsonl(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """A key that a line lacks is an empty cell."""
    origin = Origin(str(path), "line")
    wanted: dict[str, dict[int, Any]] = {}
    ignored: dict[str, None] = {}
    numbers, nested = [], [key for key in headings.renamed if "." in key]
    for number, line in numbered_lines(path, encoding):
        numbers.append(number)
        row = _parse(line, number, origin)
        for key, value in (row | {key: _nested_value(row, key) for key in nested if key not in row}).items():
            if key not in wanted and key not in ignored:
                if len(wanted) + len(ignored) == _MAX_KEYS:
                    raise origin.error(
                        number, f"more than {_MAX_KEYS:,} different keys; a key names a column"
                    )
                if headings.column(key):
                    wanted[key] = {}
                else:
                    ignored[key] = None
            if key in wanted:
                wanted[key][number] = value
    wanted = {
        key: cells
        for key, cells in wanted.items()
        if key not in nested or any(v is not None for v in cells.values())
    }
    if not wanted and not ignored:
        raise origin.error(1, "the file is empty")
    # As objects, since pandas would round whole numbers that stand beside a missing one.
    columns = {key: pd.Series(cells, dtype=object).reindex(numbers) for key, cells in wanted.items()}
    return pd.DataFrame(columns | dict.fromkeys(list(ignored)[:_MAX_IGNORED_SHOWN]), numbers), origin


def _nested_value(value: Any, path: str) -> Any:
    """The value at a dotted path, such as user.id."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _parse(line: str, number: int, origin: Origin) -> dict[str, Any]:
    advice = 'write one whole object a line, as in {"user_id": "7"}'
    try:
        row = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise origin.error(number, f"not JSON at column {error.colno}; {advice}") from None
    except (ValueError, RecursionError):
        raise origin.error(number, "a number is too long, or lists are nested too deeply") from None
    if not isinstance(row, dict):
        raise origin.error(number, f"not an object; {advice}")
    return row
