"""Reading a table from JSON objects, one for each row."""

from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.report import refuse_faults
from socialbench.data.corpus.schema import TABLES, name_key
from socialbench.data.corpus.synonyms import object_heading
from socialbench.data.io.compression import ending
from socialbench.data.io.headings import Headings
from socialbench.data.io.jsonl import Records, array_records, json_records
from socialbench.data.io.nested import nested_value
from socialbench.errors import EmptyFileError, InputError, listed

_MAX_KEYS = 10_000
_MAX_IGNORED_SHOWN = 20


def read_json(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """A key that an object lacks is an empty cell."""
    origin = Origin(str(path), "line")
    wanted: dict[str, dict[int, Any]] = {}
    ignored: dict[str, str] = {}
    numbers = []
    records = json_records(path, encoding, origin)
    first = list(islice(records, 2))
    if len(first) == 1 and ending(path) == ".json":
        records = _unwrapped(*first[0], headings, origin)
    else:
        records = chain(first, records)
    dotted = [key for key in headings.renamed if "." in key]
    for number, row in records:
        numbers.append(number)
        for key, value in _with_nested(row, dotted).items():
            if key not in wanted and key not in ignored:
                if len(wanted) + len(ignored) == _MAX_KEYS:
                    raise origin.error(
                        number, f"more than {_MAX_KEYS:,} different keys; a key names a column"
                    )
                if headings.column(key):
                    wanted[key] = {}
                else:
                    ignored[key] = object_heading(key, value) if value and isinstance(value, dict) else key
            if key in wanted:
                wanted[key][number] = value
    if not wanted and not ignored:
        refuse_faults([origin])
        raise EmptyFileError(f"{path}: the file is empty.")
    roots = {key.partition(".")[0] for key in dotted if key in wanted}
    unused = [heading for key, heading in ignored.items() if key not in roots]
    shown = unused[:_MAX_IGNORED_SHOWN] + [
        heading for heading in unused[_MAX_IGNORED_SHOWN:] if headings.likely([heading])
    ]
    # As objects, since pandas would round whole numbers that stand beside a missing one.
    columns = {key: pd.Series(map(cells.get, numbers), numbers, object) for key, cells in wanted.items()}
    return pd.DataFrame(columns | dict.fromkeys(shown), numbers), origin


def _with_nested(row: dict[str, Any], dotted: list[str]) -> dict[str, Any]:
    found = ((key, nested_value(row, key)) for key in dotted if key not in row)
    return row | {key: value for key, value in found if value is not None} if dotted else row


def _unwrapped(number: int, outer: dict[str, Any], headings: Headings, origin: Origin) -> Records:
    """A file's only object is a row, or else holds the rows, as {"data": [...]} does."""
    dotted = [key for key in headings.renamed if "." in key]
    known = {key: value for key, value in _with_nested(outer, dotted).items() if headings.column(key)}
    names = set(map(headings.column, known))
    lists = {
        key: value
        for key, value in outer.items()
        if isinstance(value, list) and key not in known and any(isinstance(row, dict) for row in value)
    }
    if names:
        # Beside columns of its own, a list is the table only if it has a column that the object lacks.
        lists = {
            key: rows
            for key, rows in lists.items()
            if "text" not in names and _names(rows, headings, dotted) - names
        }
    if not lists:
        is_empty = [] in outer.values() and names <= TABLES["users"].columns.keys()
        return iter([] if is_empty and (headings.table != "users" or not names) else [(number, outer)])
    chosen = [key for key in lists if name_key(key) == name_key(headings.table)] or list(lists)
    if len(chosen) > 1:
        raise InputError(
            f"{origin.name} holds several lists of objects: {listed(chosen)}. Keep one, or name the one to "
            f"read {headings.table or 'data'!r}."
        )
    for key in lists.keys() - chosen:
        origin.count("", f"objects in the list {key[:60]!r}, not read", len(lists[key]))
    # What the object says of its user holds for each row.
    about_user = {
        key: value
        for key, value in known.items()
        if "user_id" in names and headings.column(key) in TABLES["users"].columns
    }
    return ((number, about_user | row) for number, row in array_records(lists[chosen[0]], origin))


def _names(rows: list[Any], headings: Headings, dotted: list[str]) -> set[str | None]:
    first = next(row for row in rows if isinstance(row, dict))
    return set(map(headings.column, _with_nested(first, dotted))) - {None}
