"""The files that a run stores beside its record."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.digests import digest_bytes
from socialbench.spreadsheet import csv_text
from socialbench.storage import atomic_write

PREDICTIONS_FORMAT = 1


def save_predictions(predictions: pd.DataFrame, simulated: bool, path: Path) -> str:
    """Returns the file's digest."""
    marks = {"socialbench.format": str(PREDICTIONS_FORMAT), "socialbench.simulated": str(simulated).lower()}
    table = pa.Table.from_pandas(predictions, preserve_index=False).replace_schema_metadata(marks)
    with atomic_write(path) as scratch:
        pq.write_table(table, scratch)
        return digest_bytes(scratch.read_bytes())


def save_report(report: pd.DataFrame, path: Path) -> None:
    rows = (dict(zip(report.columns, row, strict=True)) for row in report.itertuples(index=False))
    # Without a byte-order mark, Excel would misread Chinese.
    content = csv_text(report.columns, rows).encode("utf-8-sig")
    with atomic_write(path) as scratch:
        scratch.write_bytes(content)
