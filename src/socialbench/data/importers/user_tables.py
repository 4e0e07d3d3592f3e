"""A user's own tables, whose files and columns may need renaming."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from socialbench.data.corpus import Corpus
from socialbench.data.corpus.cleaning import clean_table
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.repeats import merge_repeats
from socialbench.data.corpus.schema import TABLES, name_key, table_named
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.folder import read_table, table_files
from socialbench.data.io.headings import Headings
from socialbench.data.io.workbook import sheet_titles
from socialbench.errors import InputError, unknown_name

log = logging.getLogger(__name__)

_CONTENT = ("text", "image", "video", "item_id", "tags")
_AUTHOR_COLUMNS = ("gender", "age", "birth_year", "region", "name")


def read_user_tables(
    source: Path,
    options: ReadOptions,
    writer: CorpusWriter,
    columns: Mapping[str, str],
    files: Mapping[str, str],
) -> None:
    """`columns` gives our column, or table.column, for a heading; `files` gives our table for a file."""
    renamed = _renamings(columns)
    paths = _paths(source, files)
    frames, origins, headings_seen, present = {}, {}, set[str](), list[str]()
    for table, path in paths.items():
        kinds = dict(TABLES[table].columns)
        if table == "posts" and "users" not in paths:
            kinds |= {name: TABLES["users"].columns[name] for name in _AUTHOR_COLUMNS}
        mapping = {
            heading: column
            for heading, (where, column) in renamed.items()
            if column in kinds
            and (where in ("", table) or ((where, table) == ("users", "posts") and "users" not in paths))
        }
        frame, origins[table] = read_table(path, Headings(kinds, mapping, table=table), options.encoding)
        headings_seen |= {name_key(str(name)) for name in frame.columns} & set(map(name_key, mapping))
        present += map(str, frame.columns)
        ambiguous = [heading for heading in mapping if not renamed[heading][0] and len(paths) > 1]
        frames[table] = _renamed(frame, mapping, ambiguous, path)
    for heading in renamed:
        if name_key(heading) not in headings_seen:
            raise InputError(
                f"no file that can have {columns[heading]} has a column {heading!r}. The columns are: "
                f"{', '.join(dict.fromkeys(present))}."
            )
    is_guess = source.is_file() and not files and not table_named(source.stem) and list(paths) == ["posts"]
    if is_guess and not any(
        Headings.of("posts").column(name) in _CONTENT for name in frames["posts"].columns
    ):
        raise InputError(
            f"{source} has no {', '.join(_CONTENT)}. Name such a column, as in --column body=text, or say "
            f"which table the file is, as in --table {source.name}=users."
        )
    lacks_users = "users" not in paths and "posts" in paths
    if lacks_users and (authors := _authors(frames, origins["posts"], options)) is not None:
        frames["users"], origins["users"] = authors, origins["posts"]
    folder = source.parent if source.is_file() else source
    if options.undirected and "follows" not in frames:
        raise InputError(f"--undirected is for a table of follows, and {source} has none.")
    tables = {table: (frame, origins[table]) for table, frame in frames.items()}
    writer.write_corpus(Corpus.from_files(source.name, folder, tables, options))


def _renamings(columns: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    renamed = {}
    for heading, target in columns.items():
        table, _, column = target.rpartition(".")
        if table and table not in TABLES:
            raise unknown_name("table", table, TABLES)
        known = [name for key, schema in TABLES.items() if table in ("", key) for name in schema.columns]
        if column not in known:
            error = unknown_name("column", column, known)
            raise InputError(f"write your name first, as in author=user_id: {error}")
        renamed[heading] = table, column
    return renamed


def _paths(source: Path, files: Mapping[str, str]) -> dict[str, Path]:
    """A single file holds posts, unless its name or `files` says otherwise."""
    taken: dict[str, Path] = {}
    for name, table in files.items():
        if table not in TABLES:
            raise unknown_name("table", table, TABLES)
        present = {path.name: path for path in ([source] if source.is_file() else source.iterdir())}
        if Path(name).name not in present:
            raise unknown_name("file", name, present)
        if taken.setdefault(table, present[Path(name).name]).name != Path(name).name:
            raise InputError(f"both {taken[table].name} and {name} are given as {table}. Join them first.")
    if source.is_file():
        sheets = map(table_named, sheet_titles(source)) if source.suffix.lower() == ".xlsx" else ()
        return (
            taken
            or dict.fromkeys(filter(None, sheets), source)
            or {table_named(source.stem) or "posts": source}
        )
    if not (paths := table_files(source, taken)):
        raise InputError(
            f"{source} holds no table. Say what its files are, as in --table tweets.csv=posts, or give "
            "--format."
        )
    return paths


def _renamed(
    frame: pd.DataFrame, mapping: Mapping[str, str], ambiguous: list[str], path: Path
) -> pd.DataFrame:
    """A mapped column replaces one of the same name, unless the mapping may be for another table."""
    targets = {name_key(heading): column for heading, column in mapping.items()}
    written = [name_key(str(name)) for name in frame.columns]
    replaced = {name_key(targets[name]) for name in written if name in targets} - set(targets)
    for heading in ambiguous:
        if name_key(heading) in written and name_key(mapping[heading]) in replaced & set(written):
            raise InputError(
                f"{path} has both {heading} and {mapping[heading]}. Say which table is meant, as in "
                f"--column {heading}=TABLE.{mapping[heading]}."
            )
    names = [
        targets.get(plain, f"{name} (replaced by --column)" if plain in replaced else name)
        for name, plain in zip(frame.columns, written, strict=True)
    ]
    return frame.set_axis(names, axis=1)


def _authors(frames: dict[str, pd.DataFrame], origin: Origin, options: ReadOptions) -> pd.DataFrame | None:
    """Moves the labels that each post repeats for its author into a table of users."""
    posts, headings = frames["posts"], Headings.of("users")
    named = [headings.column(heading) for heading in posts.columns]
    is_label = [name in _AUTHOR_COLUMNS for name in named]
    if not any(is_label):
        return None
    frames["posts"] = posts.loc[:, [not flag for flag in is_label]]
    if "user_id" not in named:
        raise InputError(f"{origin.name} has labels of users, and no user_id. Name it, as in author=user_id.")
    has_user = posts.iloc[:, named.index("user_id")].astype("str").fillna("").str.strip() != ""
    rows = clean_table("users", posts.loc[has_user, [name is not None for name in named]], origin, options)
    if "split" in rows and (rows[rows["split"] != ""].groupby("user_id")["split"].nunique() > 1).any():
        log.warning("%s: some users have posts in several splits, so users get no split.", origin.name)
        del rows["split"]
    return merge_repeats("users", rows, origin, expected=True)
