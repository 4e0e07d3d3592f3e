"""What a reader of cells takes and gives."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from socialbench.data.corpus.options import ReadOptions

T = TypeVar("T")

_MAX_EXACT_FLOAT = 2**53


@dataclass(frozen=True)
class Column:
    """A column's distinct cells, as stripped text or, where a cell is a list, as a tuple of texts."""

    cells: Sequence[Any]
    counts: Sequence[int]
    """How many rows have each."""
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Changed(Generic[T]):
    """A value that was converted or left empty, which the report counts."""

    value: T
    change: str
    """It follows a number of cells, as in 3 "in milliseconds, read as seconds"."""


Reader: TypeAlias = Callable[[Any], object]
"""Takes a cell, and gives its value, perhaps as `Changed`."""


def value_of(read: "T | Changed[T]") -> T:
    return read.value if isinstance(read, Changed) else read


def as_text(cell: object) -> str:
    """A data frame's cell as a file would hold it."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        # A column of whole numbers turns into floats as soon as one is missing, and long ones are rounded.
        return str(int(cell)) if math.fabs(cell) < _MAX_EXACT_FLOAT else f"{cell:.16e}"
    if isinstance(cell, Collection) and not isinstance(cell, str | bytes):
        raise ValueError("is not text, a number or a date")
    if isinstance(cell, date):
        return cell.isoformat()
    try:
        return cell.decode() if isinstance(cell, bytes) else str(cell)
    except UnicodeError:
        raise ValueError("is not valid UTF-8 text") from None


def without_half_emoji(text: str) -> str:
    """A text that was cut by its UTF-16 length can end in half of a character, which no file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
