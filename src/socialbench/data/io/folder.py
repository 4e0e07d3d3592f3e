"""Reading a corpus from a folder of tables."""

import logging
from os import PathLike
from pathlib import Path

import pandas as pd

from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import TABLES, table_named
from socialbench.data.corpus.tables import Corpus
from socialbench.data.io.delimited import read_delimited
from socialbench.data.io.headings import Headings
from socialbench.data.io.jsonl import read_jsonl
from socialbench.data.io.parquet import read_parquet
from socialbench.data.io.workbook import read_workbook
from socialbench.errors import InputError

log = logging.getLogger(__name__)

READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_jsonl,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
}


def read_corpus(folder: str | PathLike[str], encoding: str = "utf-8") -> Corpus:
    """Read `users.csv`, `posts.csv` and so on. A byte-order mark overrides `encoding`."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. Give the folder that holds users.csv, posts.csv and so on, or make "
            "one with: bench data import"
        )
    files = table_files(folder)
    if not files:
        raise InputError(
            f"{folder} holds no table. Name the files {'.csv, '.join(TABLES)}.csv, or use: bench data import"
        )
    tables = {table: read_table(path, Headings.of(table), encoding) for table, path in files.items()}
    return Corpus.from_files(folder.resolve().name, folder, tables, ReadOptions(encoding))


def read_table(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """A file's cells under its own headings, indexed as `Origin` numbers them, which also has its faults."""
    if path.suffix.lower() not in READERS:
        raise _unreadable(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    return READERS[path.suffix.lower()](path, headings, encoding)


def table_files(folder: Path, taken: dict[str, Path] | None = None) -> dict[str, Path]:
    """Each table's file. `taken` has those that the user has named."""
    taken = taken or {}
    # Excel keeps a lock file named ~$users.xlsx beside an open workbook.
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$"))]
    files = [path for path in files if path.is_file() and path not in taken.values()]
    paths = dict(taken)
    for path in files:
        if path.suffix.lower() not in READERS:
            continue
        table = table_named(path.stem)
        if table is None:
            log.warning("Ignoring %s: no table has that name.", path)
        elif table in taken:
            log.warning("Ignoring %s: %s is that table.", path, taken[table].name)
        elif paths.setdefault(table, path) != path:
            raise InputError(f"{folder} has both {paths[table].name} and {path.name}. Keep one.")
    for path in files:
        if table_named(path.name.partition(".")[0]) not in (None, *paths):
            raise _unreadable(path)
    return paths


def _unreadable(path: Path) -> InputError:
    return InputError(f"{path} can't be read. Save it as {', '.join(READERS)}, with no other ending.")
