"""Reading Parquet files."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from socialbench.data.corpus.limits import MAX_PARQUET_BYTES
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.synonyms import object_heading
from socialbench.data.io.headings import Headings
from socialbench.data.io.nested import nested_value
from socialbench.errors import InputError

FORMAT, FORMAT_MARK = 2, b"socialbench.corpus_format"
"""The version of imported tables, and its key in their metadata. From 2, `image` may be several paths."""
_BYTES_PER_VALUE = 8
_BATCH_ROWS = 20_000


def read_parquet(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    try:
        schema = pq.read_schema(path)
        version = (schema.metadata or {}).get(FORMAT_MARK, b"")
        if version.isdigit() and int(version) > FORMAT:
            raise InputError(f"{path} has corpus format {int(version)}. Upgrade socialbench to read it.")
        wanted = [name for name in schema.names if headings.column(name)]
        roots = {key: key.partition(".")[0] for key in headings.renamed if key not in schema.names}
        roots = {key: root for key, root in roots.items() if root in schema.names}
        read = list(dict.fromkeys([*wanted, *roots.values()]))
        _check_size(path, read)
        table = pq.read_table(path, columns=read)
        table.validate(full=True)
        # Whole numbers stay exact beside a missing one; as floats, 19-digit ids would be rounded.
        frame: pd.DataFrame = table.select(wanted).to_pandas(integer_object_nulls=True, ignore_metadata=True)
        for key, root in roots.items():
            batches = table.select([root]).to_batches(_BATCH_ROWS)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            cells = pd.Series([nested_value(row, key) for row in rows], dtype=object)
            if cells.notna().any():
                frame[key] = cells
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from None
    ignored = dict.fromkeys(_heading(field) for field in schema if field.name not in read)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return pd.concat([frame, pd.DataFrame(ignored, frame.index[:0])], axis=1), Origin(str(path))


def _heading(field: Any) -> str:
    is_object = pa.types.is_struct(field.type)
    return object_heading(field.name, [inner.name for inner in field.type]) if is_object else str(field.name)


def _check_size(path: Path, columns: list[str]) -> None:
    """Dictionary encoding stores a repeated value once, so the file's stated sizes are too low."""
    metadata = pq.read_metadata(path)
    # The sizes of single columns are not asked for: on a damaged file, that can abort the process.
    size = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
    size += metadata.num_rows * len(columns) * _BYTES_PER_VALUE
    texts = [
        column.path
        for column in metadata.schema
        if column.physical_type == "BYTE_ARRAY" and {column.path, column.path.partition(".")[0]} & {*columns}
    ]
    if texts and size <= MAX_PARQUET_BYTES:
        with pq.ParquetFile(path, read_dictionary=texts) as file:
            size += sum(
                _expanded_bytes(column) for batch in file.iter_batches(columns=texts) for column in batch
            )
    if size > MAX_PARQUET_BYTES:
        raise InputError(f"{path} unpacks to more than {MAX_PARQUET_BYTES // 2**30} GB, which is the limit.")


def _expanded_bytes(column: Any) -> int:
    if isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _expanded_bytes(column.values if isinstance(column, pa.MapArray) else column.flatten())
    if isinstance(column, pa.StructArray):
        return sum(map(_expanded_bytes, column.flatten()))
    if not isinstance(column, pa.DictionaryArray):
        return 0
    return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
