"""Running an importer, which streams rows into a new corpus folder."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

from socialbench.cache.storage import new_folder
from socialbench.data.importers.catalogue import IMPORTERS
from socialbench.data.importers.writer import CorpusWriter
from socialbench.errors import InputError, unknown_name


def import_corpus(
    source: str | PathLike[str],
    output: str | PathLike[str],
    *,
    format: str = "tables",
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    tables: Mapping[str, str] | None = None,
) -> dict[str, int]:
    """Convert `source` into the new corpus folder `output`, and give each table's rows.

    `columns` and `tables` map the user's names to ours: {"author": "user_id"}, {"tweets.csv": "posts"}.
    """
    if format not in IMPORTERS:
        raise unknown_name("format", format, IMPORTERS)
    if (columns or tables) and format != "tables":
        raise InputError(f"the files of {format} have no headings, so --column and --table don't apply.")
    source = Path(source)
    if not source.exists():
        raise InputError(f"{source} is not a folder or a file.")
    if not source.is_dir() and not IMPORTERS[format].takes_file:
        raise InputError(f"{source} is not a folder. Give the folder of the files, unpacked.")
    read = resolve_name(f"{__package__}.{IMPORTERS[format].target}")
    names = {"columns": columns or {}, "files": tables or {}} if format == "tables" else {}
    with new_folder(Path(output)) as scratch, CorpusWriter(scratch) as writer:
        read(source, encoding or "utf-8", writer, **names)
    return writer.rows
