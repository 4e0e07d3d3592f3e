"""The reader for each ending of a file's name."""

from pathlib import Path

import pandas as pd

from socialbench.data.corpus.origin import Origin
from socialbench.data.io.compression import ending, is_gzipped
from socialbench.data.io.delimited import read_delimited
from socialbench.data.io.edge_list import read_edge_list, starts_with_an_edge
from socialbench.data.io.headings import Headings
from socialbench.data.io.json_tables import read_json
from socialbench.data.io.parquet import read_parquet
from socialbench.data.io.plain_text import read_text
from socialbench.data.io.workbook import read_workbook
from socialbench.errors import InputError

EDGE_LISTS = (".edges", ".edgelist")
_TEXT_READERS = {
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".txt", *EDGE_LISTS), read_text),
}
_READERS = _TEXT_READERS | {".parquet": read_parquet, ".xlsx": read_workbook}
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".lz4")
_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".et")


def read_table(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """A file's cells under its own headings, indexed as `Origin` numbers them, which also has its faults."""
    if not is_readable(path):
        raise unreadable(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if headings.table == "follows" and not headings.renamed and starts_with_an_edge(path, encoding):
        return read_edge_list(path, headings, encoding)
    return _READERS[ending(path)](path, headings, encoding)


def is_readable(path: Path) -> bool:
    return ending(path) in (_TEXT_READERS if is_gzipped(path) else _READERS)


def _is_packed(path: Path) -> bool:
    return ending(path) in _ARCHIVES or (is_gzipped(path) and ending(path) in _READERS)


def unreadable(path: Path) -> InputError:
    if _is_packed(path):
        advice = "Unpack it first: only a text file that is gzipped, such as posts.csv.gz, is read packed"
    elif ending(path) in _SPREADSHEETS:
        advice = "Open it, and save it as .xlsx or .csv"
    else:
        advice = f"Its name must end in one of {', '.join(_READERS)}; a text file's may add .gz"
    return InputError(f"{path} can't be read. {advice}.")
