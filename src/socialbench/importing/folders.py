"""Importing: a format's reader streams rows into a new folder, which appears whole or not at all."""

import shutil
import uuid
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from socialbench.errors import InputError, unknown_name
from socialbench.importing.mind import read_mind
from socialbench.importing.tables import Tables

_READERS: dict[str, Callable[[Path, str, Tables], None]] = {"mind": read_mind}


def import_corpus(
    source: str | PathLike[str], output: str | PathLike[str], *, format: str, encoding: str | None = None
) -> dict[str, int]:
    """Convert the folder `source` into the new corpus folder `output`, and give each table's rows."""
    if format not in _READERS:
        raise unknown_name("format", format, _READERS)
    source, target = Path(source), Path(output).resolve()
    if not source.is_dir():
        raise InputError(f"{source} is not a folder. Give the folder of the files, unpacked.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{output} exists already. Name a new or empty folder.")
    if target == Path.cwd():
        raise InputError("the output can't be the current folder. Name a new one.")
    scratch = target.with_name(f".{uuid.uuid4().hex}.partial")
    scratch.mkdir(parents=True)
    try:
        with Tables(scratch) as tables:
            _READERS[format](source, encoding or "utf-8", tables)
        if target.exists():
            target.rmdir()
        scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return tables.rows
