"""Where a table came from, and what reading it has found: rows with a fault, and cells that were changed."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, SupportsInt, TypeAlias

import pandas as pd

from socialbench.errors import InputError

_EXAMPLES = 4
_LONGEST_VALUE = 60
# A row of a table from several files is numbered by its file and its line.
_ROWS_PER_PART = 2**32


@dataclass
class Fault:
    rows: int = 0
    examples: dict[Any, str] = field(default_factory=dict)
    """The values of the first few rows, by number."""


@dataclass
class Origin:
    """The table's index holds the source's line or row numbers."""

    name: str
    unit: str = "row"
    parts: Sequence["Origin"] = ()
    """The files of a table that `join_tables` has made."""
    names: Sequence[str] = ()
    """What to call each row, where its number would tell the user nothing."""
    faults: dict[str, Fault] = field(default_factory=dict)
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The number of cells, by their column and what happened to them."""

    def place(self, number: Any) -> str:
        if self.parts:
            part, line = divmod(int(number), _ROWS_PER_PART)
            return self.parts[part].place(line)
        return f"{self.name}, {self.unit} {self.names[number] if self.names else number}"

    def error(self, number: object, cause: str) -> InputError:
        """For a fault past which nothing can be read."""
        return InputError(f"{self.place(number)}: {cause}.")

    def reject(self, cause: str, values: "pd.Series[Any] | Mapping[Any, object]") -> None:
        """Records rows that have one kind of fault. The caller leaves them out, and `report` tells the user.

        `values` has each row's value by its number, and `cause` may have {} where that belongs.
        """
        if len(values):
            fault = self.faults.setdefault(cause, Fault())
            fault.rows += len(values)
            first: list[tuple[Hashable, object]] = list(
                islice(values.items(), _EXAMPLES - len(fault.examples))
            )
            fault.examples |= {number: _shown(value) for number, value in first}

    def count(self, column: str, change: str, cells: SupportsInt = 1) -> None:
        """`change` follows a number of cells or rows, as in 3 "were in milliseconds"."""
        if cells:
            self.changes[column, change] += int(cells)


Table: TypeAlias = tuple[pd.DataFrame, Origin]
"""A table's cells, indexed as its origin numbers the rows."""


def join_tables(name: str, tables: Sequence[Table]) -> Table:
    """One table from those of several files, whose headings are distinct and spelt alike."""
    if len(tables) == 1:
        return tables[0]
    joined, frames = Origin(name, parts=[origin for _, origin in tables]), []
    for position, (frame, origin) in enumerate(tables):
        offset = position * _ROWS_PER_PART
        frames.append(frame.set_axis(frame.index.astype("int64") + offset))
        joined.changes += origin.changes
        for cause, fault in origin.faults.items():
            whole = joined.faults.setdefault(cause, Fault())
            whole.rows += fault.rows
            first = islice(fault.examples.items(), _EXAMPLES - len(whole.examples))
            whole.examples |= {number + offset: value for number, value in first}
    return pd.concat(frames), joined


def _shown(value: object) -> str:
    text = repr(value[:_LONGEST_VALUE]) if isinstance(value, str) else str(value)[:_LONGEST_VALUE]
    return text.encode(errors="backslashreplace").decode()
