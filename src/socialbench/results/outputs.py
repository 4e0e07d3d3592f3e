"""The files that a run stores beside its record."""

import logging
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.data.io.csv_writer import csv_text
from socialbench.data.io.overwriting import leave_receipts, write_no_clobber

log = logging.getLogger(__name__)

PREDICTIONS_FORMAT = 1


def write_predictions(predictions: pd.DataFrame, simulated: bool, path: Path) -> None:
    marks = {"socialbench.format": str(PREDICTIONS_FORMAT), "socialbench.simulated": str(simulated).lower()}
    table = pa.Table.from_pandas(predictions, preserve_index=False).replace_schema_metadata(marks)
    pq.write_table(table, path)


def is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            pq.ParquetFile(file).scan_contents()
    except (OSError, ValueError, pa.ArrowException):
        return False
    return True


def report_bytes(report: pd.DataFrame) -> bytes:
    rows = (dict(zip(report.columns, row, strict=True)) for row in report.itertuples(index=False))
    # Without a byte-order mark, Excel would misread Chinese.
    return csv_text(report.columns, rows).encode("utf-8-sig")


def save_report(content: bytes, path: Path) -> Path:
    """Returns where it is. People write notes in reports, so a changed one stays, and this goes beside it."""
    with suppress(OSError):
        # It may come from another machine, and have no receipt here.
        if path.is_file() and path.read_bytes() == content:
            leave_receipts(path, "report")
            return path
    written = write_no_clobber(path, "report", lambda scratch: scratch.write_bytes(content))
    if written != path:
        log.warning(
            "%s may hold your notes, so it is left as it is. The new report is %s.", path, written.name
        )
    return written
