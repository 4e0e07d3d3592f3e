"""Running an importer, which streams rows into a new corpus folder."""

from collections.abc import Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

from socialbench.cache.storage import new_folder
from socialbench.data.corpus.options import ReadOptions, parse_crawled, parse_date_order, parse_time_zone
from socialbench.data.corpus.report import report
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
    separator: str | None = None,
    time_zone: str | None = None,
    crawled: str | date | None = None,
    date_order: str | None = None,
    undirected: bool = False,
    skip_bad_rows: bool = False,
) -> dict[str, int]:
    """Convert `source` into the new corpus folder `output`, and give each table's rows.

    `columns` and `tables` map the user's names to ours: {"author": "user_id"}, {"tweets.csv": "posts"}.
    """
    if format not in IMPORTERS:
        raise unknown_name("format", format, IMPORTERS)
    given = {
        "columns": columns, "tables": tables, "separator": separator, "time_zone": time_zone,
        "crawled": crawled, "date_order": date_order, "undirected": undirected,
    }  # fmt: skip
    for name, value in given.items():
        if value and name not in IMPORTERS[format].options:
            raise InputError(
                f"--{name.replace('_', '-').removesuffix('s')} does not apply to the format {format}."
            )
    options = ReadOptions(
        encoding or "utf-8",
        parse_time_zone(time_zone) if time_zone else None,
        parse_crawled(crawled) if crawled else None,
        parse_date_order(date_order) if date_order else None,
        {"\\t": "\t", "\\n": "\n", "space": " "}.get(separator or "", separator),
        undirected,
        skip_bad_rows,
    )
    source = Path(source)
    if not source.exists():
        raise InputError(f"{source} is not a folder or a file.")
    if not source.is_dir() and not IMPORTERS[format].takes_file:
        raise InputError(f"{source} is not a folder. Give the folder of the files, unpacked.")
    read = resolve_name(f"{__package__}.{IMPORTERS[format].target}")
    names = {"columns": columns or {}, "files": tables or {}} if format == "tables" else {}
    with new_folder(Path(output)) as scratch, CorpusWriter(scratch) as writer:
        read(source, options, writer, **names)
        report(writer.origins, skip_bad_rows)
        if not any(writer.rows.values()):
            raise InputError(f"{source} has no row to import.")
    return writer.rows
