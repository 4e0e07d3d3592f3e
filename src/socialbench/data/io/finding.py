"""Finding the files of each table in a folder."""

import glob
import logging
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from socialbench.data.corpus.limits import MAX_FILES
from socialbench.data.corpus.schema import TABLES, table_named
from socialbench.data.io.compression import ending, unpacked_name
from socialbench.data.io.edge_list import is_edge_list
from socialbench.data.io.file_types import EDGE_LISTS, is_readable, unreadable
from socialbench.errors import InputError, listed, unknown_name

log = logging.getLogger(__name__)

# A file with another ending is often the raw form of one of these, or notes on it, and so gives way.
_MAIN_ENDINGS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")
_NOTES = re.compile(r"(?:readme|licen[cs]e)(?:\.\w+)?|split\.json", re.IGNORECASE)


@dataclass(frozen=True)
class TableFiles:
    name: str
    """What messages call them."""
    paths: list[Path]
    is_set: bool = False
    """Whether they are a folder's, a pattern's or several, so that each may be one user's."""

    @classmethod
    def of(cls, path: Path) -> "TableFiles":
        return cls(str(path), [path])


def stem(path: Path) -> str:
    return unpacked_name(path).stem


def table_files(folder: Path, given: Mapping[str, str] | None = None) -> dict[str, TableFiles]:
    """Each table's files. In an import, `given` has the table for a file, a sub-folder or a pattern."""
    found = _given_files(folder, given or {})
    taken = {path for files in found.values() for path in files.paths}
    taken |= {above for parent in {path.parent for path in taken} for above in (parent, *parent.parents)}
    entries = [path for path in _entries(folder) if path not in taken]
    files = [path for path in entries if path.is_file()]
    named = set(found)
    for path in sorted(filter(is_readable, files), key=lambda path: not _is_main(path)):
        if table := table_named(stem(path)):
            other = found.setdefault(table, TableFiles.of(path)).paths[0]
            if other != path and table not in named and _is_main(other) == _is_main(path):
                raise InputError(f"{folder} has both {other.name} and {path.name}. Keep one.")
            if other != path:
                log.warning("Ignoring %s: %s is that table.", path, Path(found[table].name).name)
    for path in entries:
        if table_named(path.name) == "posts" and "posts" not in found and _holds_tables(path):
            found["posts"] = _given_files(folder, {path.name: "posts"})["posts"]
            taken.add(path)
    for path in files:
        if table_named(path.name.partition(".")[0]) not in (None, *found):
            raise unreadable(path) if not is_readable(path) else _misnamed(path)
    if found:
        _warn_of_unread([path for path in entries if path not in taken], is_import=given is not None)
    return found


def _unnamed(entries: Iterable[Path]) -> list[Path]:
    """The files that could be read, and the folders of such, that are named like no table."""
    return [
        path
        for path in entries
        if (_is_data(path) and not table_named(stem(path)) if path.is_file() else _holds_tables(path))
    ]


def unnamed_in(folder: Path) -> list[Path]:
    return _unnamed(_entries(folder))


def table_advice(paths: list[Path]) -> str:
    """How to say what these files and folders are."""
    first, table = paths[0], "posts"
    if folders := [path for path in paths if path.is_dir()]:
        example, what = folders[0].name, "a folder with a file for each user"
    elif len(paths) > 2:
        example, what = "*" + first.name.removeprefix(stem(first)), "a file for each user"
    else:
        example, what = first.name, "a file of posts"
        with suppress(InputError, OSError):
            if ending(first) in (".txt", *EDGE_LISTS) and is_edge_list(first, "utf-8"):
                table, what = "follows", "an edge list"
    option = shlex.quote(f"{example}={table}")
    return f"Say which table each is, as in bench data import --table {option} for {what}."


def _warn_of_unread(entries: list[Path], is_import: bool) -> None:
    if unread := _unnamed(entries if is_import else filter(_is_main, entries)):
        advice = table_advice(unread) if is_import else ""
        names = listed(path.name for path in unread)
        log.warning(
            "%s", f"Ignoring {names} in {unread[0].parent}: no table has such a name. {advice}".strip()
        )


def _misnamed(path: Path) -> InputError:
    return InputError(f"{path} can't be read. Keep one ending, or use: bench data import --table")


def _is_main(path: Path) -> bool:
    return path.suffix.lower() in _MAIN_ENDINGS


def _is_data(path: Path) -> bool:
    return is_readable(path) and not _NOTES.fullmatch(path.name)


def _is_hidden(name: str) -> bool:
    # Excel keeps a lock file named ~$users.xlsx beside an open workbook.
    return name.startswith((".", "~$"))


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not _is_hidden(path.name))


def _holds_tables(path: Path) -> bool:
    if not (path.is_dir() and os.access(path, os.R_OK)):
        return False
    with os.scandir(path) as entries:
        return any(not _is_hidden(one.name) and _is_data(Path(one.name)) for one in islice(entries, 1000))


def _given_files(folder: Path, given: Mapping[str, str]) -> dict[str, TableFiles]:
    """A file that is given by its own name is left out of every folder and pattern."""
    for table in given.values():
        if table not in TABLES:
            raise unknown_name("table", table, TABLES)
    places = {name: _place(folder, name) for name in given}
    tables = {path: given[name] for name, path in places.items() if path and path.is_file()}
    alone = set(tables)
    for name, place in places.items():
        if place not in alone:
            for path in _members(folder, name, place, given[name], alone):
                if tables.setdefault(path, given[name]) != given[name]:
                    raise InputError(f"{path} is given as both {tables[path]} and {given[name]}.")
    found = {}
    for table in dict.fromkeys(tables.values()):
        paths = [path for path in tables if tables[path] == table]
        names = (str(places[name] or folder / name) for name in given if given[name] == table)
        found[table] = TableFiles(listed(names, 3), paths, len(paths) > 1 or paths[0] not in alone)
    return found


def _place(folder: Path, name: str) -> Path | None:
    """The file or folder that a name gives, with or without the path to `folder`. None for a pattern."""
    is_pattern = glob.escape(name) != name
    for path in (folder / name, folder / Path(name).name):
        if path.exists():
            return path
    if Path(name).name == folder.resolve().name:
        return folder
    if is_pattern:
        return None
    raise unknown_name("file", name, (path.name for path in _entries(folder)))


def _members(folder: Path, name: str, place: Path | None, table: str, alone: set[Path]) -> list[Path]:
    pattern = name.removeprefix(f"{folder}{os.sep}") if place is None else "*"
    root = place or folder
    # `Path.glob` refuses an absolute pattern, and enters hidden folders.
    every = glob.iglob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    matches = list(islice(every, MAX_FILES + 1))
    if len(matches) > MAX_FILES:
        raise InputError(f"{root / pattern} is more than {MAX_FILES:,} files, which is the limit. Join some.")
    paths = [path for path in map(root.joinpath, sorted(matches)) if not _is_hidden(path.name)]
    # Beside the users' own files may lie users.csv, but in a folder of theirs, someone may be called history.
    paths = [
        path
        for path in paths
        if path not in alone and (path.parent != folder or table_named(stem(path)) in (None, table))
    ]
    members = [path for path in paths if _is_data(path) and path.is_file()]
    others = sorted(set(paths) - set(members))
    if not members:
        files = [path for path in others if path.is_file()]
        if files and not is_readable(files[0]):
            raise unreadable(files[0])
        deeper = f" For files in its folders, use a pattern such as '{name}/*/*.csv'." if others else ""
        raise InputError(f"{root / pattern} matches no file that can be read.{deeper}")
    if others:
        log.warning("Ignoring %s in %s: not tables.", listed(path.name for path in others), root)
    return members
