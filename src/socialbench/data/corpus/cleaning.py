"""Validating a table and converting it to canonical form. An error names the cell."""

import logging
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from socialbench.data.corpus import cells
from socialbench.data.corpus.limits import MAX_CELL_CHARS
from socialbench.data.corpus.schema import TABLES, ColumnKind, column_named
from socialbench.data.corpus.times import time_reader
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_TEXT_READERS: dict[ColumnKind, Callable[[str], str]] = {
    "id": cells.read_id,
    "text": str,
    "path": lambda text: text.replace("\\", "/"),
    "label": cells.read_label,
    "open label": cells.read_open_label,
    "split": cells.read_split,
}
_NUMBER_READERS: dict[ColumnKind, Callable[[str], float]] = {
    "flag": cells.read_flag,
    "count": cells.read_count,
    "year": cells.read_year,
    "number": cells.read_number,
    "weight": cells.read_weight,
    "latitude": partial(cells.read_degrees, limit=90),
    "longitude": partial(cells.read_degrees, limit=180),
}
_LIST_READERS = {"ids": (cells.split_list, cells.read_ids), "tags": (cells.split_tags, cells.read_tags)}

_TOO_LONG = f"has more than {MAX_CELL_CHARS:,} characters"
_OTHER_SEPARATOR = re.compile(r"[,;，；、](?!\s*[#＃])")


@dataclass(frozen=True)
class Origin:
    """A table's source, for error messages. The table's index holds the source's line or row numbers."""

    name: str
    unit: str = "row"

    def error(self, number: object, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {number}: {cause}.")


def blank(kind: ColumnKind) -> object:
    """The value of an empty cell."""
    return "" if kind in _TEXT_READERS else () if kind in _LIST_READERS else math.nan


def clean_table(table: str, given: pd.DataFrame, origin: Origin, merge: bool = True) -> pd.DataFrame:
    """Known columns only, in the schema's order: text as `str`, numbers as floats, lists as tuples."""
    schema = TABLES[table]
    positions = _column_positions(table, given, origin)
    frame = pd.DataFrame(
        {
            name: clean_column(given.iloc[:, positions[name]].rename(name), kind, origin)
            for name, kind in schema.columns.items()
            if name in positions
        },
        index=given.index,
    )
    for name in schema.required:
        if schema.columns[name] == "id" and (empty := frame[name] == "").any():
            raise origin.error(empty.idxmax(), f"{name} is empty")
    return _merge_duplicates(frame, [name for name in schema.key if name in frame and merge], origin)


def _column_positions(table: str, given: pd.DataFrame, origin: Origin) -> dict[str, int]:
    positions: dict[str, int] = {}
    unused = []
    for position, heading in enumerate(given.columns):
        name = column_named(heading, table)
        if name in positions:
            raise InputError(f"{origin.name}: two columns are named {name}.")
        if name:
            positions[name] = position
        elif str(heading).strip():
            unused.append(repr(heading))
    missing = [name for name in TABLES[table].required if name not in positions]
    if missing or not positions:
        has = ", ".join(map(str, given.columns))
        wanted = " and ".join(missing) or " or ".join(TABLES[table].columns)
        advice = "Rename one, or use: bench data import --column"
        raise InputError(f"{origin.name}: no column {wanted}. It has: {has}. {advice}")
    if unused:
        log.warning("%s: ignoring the columns %s.", origin.name, ", ".join(unused))
    return positions


def clean_column(column: "pd.Series[Any]", kind: ColumnKind, origin: Origin) -> "pd.Series[Any]":
    if column.dtype != "str" and (column.dtype == object or kind in ("text", *_LIST_READERS)):
        column = _as_plain_cells(column, kind, origin)
    elif column.dtype == "str" and (too_long := column.str.len() > MAX_CELL_CHARS).any():
        raise origin.error(too_long.idxmax(), f"{column.name} {_TOO_LONG}")
    if kind == "text":
        return column.astype("str").fillna("").str.strip()
    if kind in _LIST_READERS and column.dtype == "str":
        column = column.str.strip()
    # Each distinct value is read once; -1, which pandas gives a missing one, picks the blank at the end.
    codes, distinct = pd.factorize(column)
    values = distinct.tolist()
    if kind not in _LIST_READERS:
        values = [(value if isinstance(value, str) else cells.as_text(value)).strip() for value in values]
    read = _reader(kind, values)
    cleaned = np.empty(len(values) + 1, object)
    cleaned[-1] = blank(kind)
    for code, value in enumerate(values):
        try:
            cleaned[code] = read(value)
        except ValueError as cause:
            number = column.index[int(np.argmax(codes == code))]
            raise origin.error(number, f"{column.name} {str(value)[:60]!r} {cause}") from None
    dtype = "str" if kind in _TEXT_READERS else "object" if kind in _LIST_READERS else "float64"
    return pd.Series(cleaned, dtype=dtype).take(codes).set_axis(column.index)


def _as_plain_cells(column: "pd.Series[Any]", kind: ColumnKind, origin: Origin) -> "pd.Series[Any]":
    """Any objects as text, tuples of text or None. `map` would round whole numbers beside a missing one."""
    plain = np.full(len(column), None, object)
    for position, (cell, missing) in enumerate(zip(column, column.isna(), strict=True)):
        try:
            if kind in _LIST_READERS and isinstance(cell, list | tuple | set | np.ndarray):
                values = [cells.as_text(value) for value in cell if value is not None]
                plain[position] = tuple(sorted(values) if isinstance(cell, set) else values)
            elif not missing:
                plain[position] = cells.as_text(cell).strip()
                if len(plain[position]) > MAX_CELL_CHARS:
                    raise ValueError(_TOO_LONG)
        except ValueError as cause:
            raise origin.error(column.index[position], f"{column.name} {cell!a:.60} {cause}") from None
    return pd.Series(plain, column.index, object, column.name)


def _reader(kind: ColumnKind, values: list[Any]) -> Callable[[Any], object]:
    if kind == "time":
        return time_reader(values)
    if kind in _LIST_READERS:
        split, read = _LIST_READERS[kind]
        if _has_other_separator([value for value in values if isinstance(value, str) and value]):
            split = _refuse_other_separator
        return lambda cell: read(cell if isinstance(cell, tuple) else split(cell))
    return _TEXT_READERS.get(kind) or _NUMBER_READERS[kind]


def _has_other_separator(written: list[str]) -> bool:
    """Whether a list column seems to use commas or the like: over a fifth of cells do, and none has a |."""
    others = sum(bool(_OTHER_SEPARATOR.search(text)) for text in written)
    return others > len(written) / 5 and not any("|" in text for text in written)


def _refuse_other_separator(text: str) -> list[str]:
    if _OTHER_SEPARATOR.search(text):
        raise ValueError("looks like several values; separate the values with |, or end a single one with |")
    return [text]


def _merge_duplicates(frame: pd.DataFrame, key: list[str], origin: Origin) -> pd.DataFrame:
    if not key or not frame.duplicated(key).any():
        return frame
    has_key = frame[key[0]] != ""
    frame = frame[~(frame.duplicated() & has_key)]
    conflicts = frame.duplicated(key) & has_key[frame.index]
    if conflicts.any():
        number = conflicts.idxmax()
        row = frame[conflicts].iloc[0]
        first = (frame[key] == row[key]).all(axis=1).idxmax()
        differing = [name for name in frame.columns if str(frame.at[first, name]) != str(row[name])]
        cause = f"{key[0]} {row[key[0]]!r} is also on {origin.unit} {first}, with other values"
        cause += f" of {' and '.join(map(str, differing))}"
        raise origin.error(number, cause)
    return frame
