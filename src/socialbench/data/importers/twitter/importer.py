"""Telling the files of a source apart, and making one corpus of them."""

import logging
import re
from itertools import islice
from pathlib import Path

from socialbench.core.progress import track
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.limits import MAX_FILES
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin, join_tables
from socialbench.data.corpus.report import report
from socialbench.data.corpus.schema import table_named
from socialbench.data.importers.own_tables import LABELS, OWN_TABLES, add_own_table
from socialbench.data.importers.splits import find_files
from socialbench.data.importers.twitter.api import read_api
from socialbench.data.importers.twitter.archive import Archive, kind_of
from socialbench.data.importers.twitter.collection import Collected
from socialbench.data.importers.twitter.twarc_csv import RowReader, read_csv, row_reader
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.compression import ending, is_gzipped, unpacked_name
from socialbench.data.io.file_types import is_readable
from socialbench.data.io.lines import check_encoding, numbered_lines
from socialbench.errors import InputError, listed

log = logging.getLogger(__name__)

_JSON, _CSV = (".jsonl", ".json", ".ndjson"), (".csv", ".tsv")
_MOST_NAMED = 3
_LINES_OF_AN_OBJECT = 20


def read_twitter(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    check_encoding(options.encoding)
    folder = source.parent if source.is_file() else source
    files = find_files(source, "*") if source.is_dir() else [source]
    if sum(ending(path) in (*_JSON, *_CSV) for path in files) > MAX_FILES:
        raise InputError(f"{source} has more than {MAX_FILES:,} CSV and JSON files, which is the limit.")
    if source.is_file() and kind_of(source):
        # One file of an archive stands for all: its tweets go on in other parts, and name no author.
        files = sorted(path for path in folder.glob("*.js") if kind_of(path))
    collected, origins, unread = Collected(str(source)), list[Origin](), dict.fromkeys(files)
    for data in dict.fromkeys(path.parent for path in files if kind_of(path)):
        archive = Archive(data, files, folder, options.encoding)
        archive.read(collected)
        origins += archive.origins
        unread = {path: None for path in unread if path not in archive.used}
    own: dict[str, Path] = {}
    for path in track(list(unread), "Importing"):
        table = _own_table(path, options.encoding) if path.parent == source else None
        if table and own.setdefault(table, path) != path:
            raise InputError(f"{source} has both {own[table].name} and {path.name}. Keep one.")
        # Labels may be columns that were added to twarc's CSV.
        is_only_own = table and ending(path) not in _CSV
        origin = None if is_only_own else _read_file(path, path == source, options.encoding, collected)
        if origin and not table and ending(path) in _CSV and _has_labels(path, options.encoding):
            log.warning("Ignoring the labels in %s. Put them in a users.csv beside it.", path)
        origins += [origin] if origin else []
        if table or origin:
            del unread[path]
    if unread:
        named = listed((path.relative_to(folder).as_posix() for path in unread), _MOST_NAMED)
        collected.count(f"files that are private or of no known kind, not read: {named}", len(unread))

    tables = collected.tables()
    noted = [origin for origin in (collected.summary, *origins) if origin.faults or origin.changes]
    if not tables:
        report(noted, options.skip_bad_rows)
        raise InputError(
            f"{source} has no tweet. Give the API's JSON, twarc's CSV or an archive, unpacked and with "
            "its files' own names. For a table of your own, leave out --format."
        )
    # All faults are reported at once, so those of the files go with a table.
    main = "posts" if "posts" in tables else next(iter(tables))
    frame, rows = tables[main]
    others = [(frame.iloc[:0], origin) for origin in noted if origin is not rows]
    tables[main] = join_tables(str(source), [(frame, rows), *others])
    for table, path in own.items():
        add_own_table(table, path, tables, collected.handles, options)
    writer.write_corpus(Corpus.from_files(source.name, folder, tables, options))
    if "users" not in own:
        log.info(
            "Twitter gives no labels. To add yours, import a folder that has these files and a users.csv, "
            "with user_id or username, and gender, age or region."
        )


def _read_file(path: Path, is_source: bool, encoding: str, collected: Collected) -> Origin | None:
    """None for a file in no known layout."""
    kind = ending(path)
    if kind in _CSV:
        read_row = _csv_reader(path, encoding)
        return read_csv(path, encoding, read_row, collected) if read_row else None
    # A stream is often saved as .txt, without an ending, or in numbered pieces such as tweets.jsonl.1.
    may_be_json = is_source or kind in (".txt", ".log", "") or not kind[1:].isalpha()
    if kind in _JSON or (may_be_json and _start(path, encoding).lstrip().startswith("{")):
        return read_api(path, encoding, collected)
    return None


def _csv_reader(path: Path, encoding: str) -> RowReader | None:
    """A table that has no text is none of ours, so its encoding is no fault."""
    try:
        return row_reader(path, encoding)
    except InputError:
        if "text" in _start(path, encoding).lower():
            raise
        return None


def _own_table(path: Path, encoding: str) -> str | None:
    """twarc's lists of users are often named users.jsonl, users.csv or users.txt too, but have no labels."""
    table, kind = table_named(unpacked_name(path).stem), ending(path)
    if table not in OWN_TABLES or not is_readable(path):
        return None
    if kind in _JSON:
        is_own = bool(
            re.search(rf'(?i)"(?:user_id|{LABELS})"\s*:', _start(path, encoding, _LINES_OF_AN_OBJECT))
        )
    elif kind in (*_CSV, ".txt") and table == "users":
        is_own = _has_labels(path, encoding) or not (kind == ".txt" or _csv_reader(path, encoding))
    else:
        is_own = True
    return table if is_own else None


def _has_labels(path: Path, encoding: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{LABELS})\b", _start(path, encoding)))


def _start(path: Path, encoding: str, lines: int = 1) -> str:
    """The first lines of a file, or nothing if it is not text."""
    try:
        return " ".join(line for _, line in islice(numbered_lines(path, encoding), lines))
    except InputError:
        if is_gzipped(path):
            raise
        return ""
