"""Reading a corpus from a folder of tables."""

import logging
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbench.corpus.cleaning import Origin
from socialbench.corpus.delimited import read_delimited
from socialbench.corpus.schema import TABLES, table_named
from socialbench.corpus.tables import Corpus
from socialbench.errors import InputError

log = logging.getLogger(__name__)

FORMAT, FORMAT_MARK = 1, b"socialbench.corpus_format"
"""The version of imported tables, and its key in their metadata."""
_SUFFIXES = (".csv", ".tsv", ".parquet")


def read_corpus(folder: str | PathLike[str], encoding: str = "utf-8") -> Corpus:
    """Read `users.csv`, `posts.csv` and so on. A byte-order mark overrides `encoding`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. Give the folder that holds users.csv, posts.csv and so on."
        )
    frames, origins = {}, {}
    for table, path in _table_files(folder).items():
        if path.suffix.lower() == ".parquet":
            frames[table], origins[table] = _read_parquet(path), Origin(str(path))
        else:
            frames[table], origins[table] = read_delimited(path, table, encoding)
    return Corpus(name=folder.resolve().name, media=folder, origins=origins, **frames)


def _table_files(folder: Path) -> dict[str, Path]:
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    found: dict[str, Path] = {}
    for path in files:
        if path.suffix.lower() not in _SUFFIXES:
            continue
        table = table_named(path.stem)
        if table is None:
            log.warning("Ignoring %s: no table has that name.", path)
        elif found.setdefault(table, path) != path:
            raise InputError(f"{folder} has both {found[table].name} and {path.name}. Keep one.")
    for path in files:
        if table_named(path.stem) not in (None, *found):
            raise InputError(f"{path} can't be read. Save it as {', '.join(_SUFFIXES)}.")
    if not found:
        raise InputError(f"{folder} holds no table. Name the files {'.csv, '.join(TABLES)}.csv.")
    return found


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        version = (pq.read_schema(path).metadata or {}).get(FORMAT_MARK, b"")
        if version.isdigit() and int(version) > FORMAT:
            raise InputError(f"{path} has corpus format {int(version)}. Upgrade socialbench to read it.")
        # Whole numbers stay exact beside a missing one; as floats, 19-digit ids would be rounded.
        frame: pd.DataFrame = pq.read_table(path).to_pandas(integer_object_nulls=True, ignore_metadata=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: not a readable Parquet file ({error}).") from None
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
