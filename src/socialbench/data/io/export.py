"""Writing a table for its user, in the format that the file's ending names."""

import json
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.cache.storage import atomic_write
from socialbench.data.corpus.limits import MAX_SHEET_ROWS
from socialbench.data.io.csv_writer import write_csv
from socialbench.errors import InputError

_BATCH_ROWS = 20_000
# What XML can't hold, and what looks like Excel's own spelling of that.
_NOT_IN_A_SHEET = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_table_path(path: Path) -> None:
    """Refuse an unknown file type. Call it before the work, to fail early."""
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"{path} must be a file that ends in one of {', '.join(_WRITERS)}.")
    path.parent.mkdir(parents=True, exist_ok=True)


def save_table(frame: pd.DataFrame, path: Path) -> None:
    with atomic_write(path) as scratch:
        write_table(frame, path.suffix, scratch)


def write_table(frame: pd.DataFrame, ending: str, path: Path) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    _WRITERS[ending.lower()](table, path)


def _rows(table: Any) -> Iterator[dict[str, Any]]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from batch.to_pylist()


def _flat(value: Any) -> Any:
    if isinstance(value, list):
        return "|".join(f"{item:.6g}" if isinstance(item, float) else item for item in value)
    return value


def _write_csv(table: Any, path: Path, separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ({name: _flat(value) for name, value in row.items()} for row in _rows(table))
        write_csv(file, table.column_names, rows, separator)


def _write_jsonl(table: Any, path: Path) -> None:
    def plain(value: Any) -> Any:
        return (
            int(value) if isinstance(value, float) and math.fabs(value) > 1 and value.is_integer() else value
        )

    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(table):
            line = json.dumps({name: plain(value) for name, value in row.items()}, ensure_ascii=False)
            # Some readers end a line at these.
            file.write(re.sub("[\x85\u2028\u2029]", lambda char: f"\\u{ord(char[0]):04x}", line) + "\n")


def _write_workbook(table: Any, path: Path) -> None:
    # Imported here because it is slow to load.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if table.num_rows >= MAX_SHEET_ROWS:
        raise InputError(f"{table.num_rows:,} rows are more than a sheet holds. Write .csv or .parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_A_SHEET.sub(lambda char: f"_x{ord(char[0]):04X}_", value))
        # Otherwise =1+1 would be stored as a formula.
        text.data_type = "s"
        return text

    sheet.append([cell(name) for name in table.column_names])
    for row in _rows(table):
        sheet.append([cell(_flat(value)) for value in row.values()])
    book.save(path)


_WRITERS: dict[str, Callable[[Any, Path], None]] = {
    ".csv": _write_csv,
    ".tsv": lambda table, path: _write_csv(table, path, "\t"),
    ".jsonl": _write_jsonl,
    ".parquet": pq.write_table,
    ".xlsx": _write_workbook,
}
