"""Writing a new corpus folder."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.cache.digests import digest_bytes
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.cells.paths import BETWEEN_PATHS, paths_in
from socialbench.data.corpus.media import read_media
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import TABLES
from socialbench.data.io.parquet import FORMAT, FORMAT_MARK
from socialbench.errors import InputError

_TYPES = {
    "time": pa.float64(),
    "flag": pa.bool_(),
    "ids": pa.list_(pa.string()),
    "tags": pa.list_(pa.string()),
}
_BATCH_ROWS = 200_000


class CorpusWriter(ExitStack):
    """Takes an importer's rows, and writes each table as Parquet in batches."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._writers: dict[str, Any] = {}
        self._buffers: dict[str, list[tuple[Any, ...]]] = {}
        self.rows: dict[str, int] = {}
        self.origins: list[Origin] = []
        """The files that were streamed. Their faults and conversions are reported at the end."""

    def append(self, table: str, columns: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
        if not rows:
            return
        if table not in self._writers:
            kinds = TABLES[table].columns
            self._open(table, [(name, _TYPES.get(kinds[name], pa.string())) for name in columns])
        self._buffers[table] += rows
        self.rows[table] += len(rows)
        if len(self._buffers[table]) >= _BATCH_ROWS:
            self._flush(table)

    def write_corpus(self, corpus: Corpus) -> None:
        """Writes the tables of a corpus that was read from a folder, and copies its media."""
        folder = corpus.media
        assert isinstance(folder, Path)
        copies = {path: self.copy_media(folder, path) for path in corpus.media_digests}
        for table, frame in corpus.tables.items():
            for name in frame.columns.intersection(["image", "video"]):
                frame[name] = frame[name].map(
                    lambda cell: BETWEEN_PATHS.join(copies[path] for path in paths_in(cell))
                )
            self.write_table(table, frame)

    def write_table(self, table: str, frame: pd.DataFrame) -> None:
        lists = {name for name in frame if TABLES[table].columns[str(name)] in ("ids", "tags")}
        arrays = {name: pa.array(frame[name], _TYPES["ids"] if name in lists else None) for name in frame}
        self._open(table, [(str(name), array.type) for name, array in arrays.items()])
        self._writers[table].write_table(pa.table(arrays))
        self.rows[table] = len(frame)

    def copy_media(self, folder: Path, path: str) -> str:
        """Returns the copy's path in the corpus. It is named by its digest, so that two never collide."""
        try:
            content = read_media(folder, path)
        except ValueError as cause:
            raise InputError(f"{folder / path} {cause}.") from None
        name = f"media/{digest_bytes(content)[:32]}{Path(path).suffix[:8]}"
        (self._folder / "media").mkdir(exist_ok=True)
        (self._folder / name).write_bytes(content)
        return name

    def _open(self, table: str, types: list[tuple[str, Any]]) -> None:
        schema = pa.schema(types, metadata={FORMAT_MARK: str(FORMAT)})
        self._writers[table] = self.enter_context(pq.ParquetWriter(self._folder / f"{table}.parquet", schema))
        self._buffers[table], self.rows[table] = [], 0
        self.callback(self._flush, table)

    def _flush(self, table: str) -> None:
        writer, rows, self._buffers[table] = self._writers[table], self._buffers[table], []
        if rows:
            writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=writer.schema))
