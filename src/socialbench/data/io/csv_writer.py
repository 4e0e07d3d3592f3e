"""Writing CSV, with cells escaped so that no spreadsheet runs them as formulas."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_TINY = 1e-3


def csv_text(columns: Iterable[str], rows: Iterable[Mapping[str, object]]) -> str:
    write_csv(text := io.StringIO(), columns, rows)
    return text.getvalue()


def write_csv(
    file: TextIO, columns: Iterable[str], rows: Iterable[Mapping[str, object]], separator: str = ","
) -> None:
    """A column that a row lacks is left empty."""
    writer = csv.DictWriter(file, list(columns), delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def unescape_formula(text: str) -> str:
    """Undo the escape that `write_csv` gives to text such as =1+1."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def _cell(value: object) -> object:
    if isinstance(value, bool | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float):
        # A tiny probability keeps its digits, since it still ranks.
        return round(value, 6) if abs(value) >= _TINY else float(f"{value:.4g}")
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
