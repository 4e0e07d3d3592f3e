"""Writing a corpus's tables as Parquet, a part at a time."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.corpus.folder import FORMAT, FORMAT_MARK
from socialbench.corpus.schema import TABLES

_TYPES = {"time": pa.float64(), "flag": pa.bool_(), "ids": pa.list_(pa.string())}


class Tables(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._writers: dict[str, Any] = {}
        self.rows: dict[str, int] = {}

    def append(self, table: str, columns: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
        if not rows:
            return
        if table not in self._writers:
            types = [(name, _TYPES.get(TABLES[table].columns[name], pa.string())) for name in columns]
            schema = pa.schema(types, metadata={FORMAT_MARK: str(FORMAT)})
            self._writers[table] = self.enter_context(
                pq.ParquetWriter(self._folder / f"{table}.parquet", schema)
            )
        writer = self._writers[table]
        writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=writer.schema))
        self.rows[table] = self.rows.get(table, 0) + len(rows)
