"""Reading a .txt file, which may hold an edge list, a table, or one post a line."""

from itertools import islice
from pathlib import Path

import pandas as pd

from socialbench.data.corpus.limits import LINES_BEFORE_HEADER
from socialbench.data.corpus.origin import Origin
from socialbench.data.io.delimited import SEPARATORS, read_delimited
from socialbench.data.io.edge_list import read_edge_list
from socialbench.data.io.headings import Headings
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import EmptyFileError


def read_text(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    if headings.table == "follows":
        return read_edge_list(path, headings, encoding)
    if headings.table != "posts" or has_header(path, headings, encoding):
        return read_delimited(path, headings, encoding)
    lines = dict(numbered_lines(path, encoding))
    if not lines:
        raise EmptyFileError(f"{path}: the file is empty.")
    if all("\t" in line.strip() for line in lines.values()):
        # Its lines have several fields, and nothing says which is the text.
        raise headings.not_found(path)
    return pd.DataFrame({"text": list(lines.values())}, list(lines), dtype="str"), Origin(str(path), "line")


def has_header(path: Path, headings: Headings, encoding: str) -> bool:
    """A post may be just "video", or "time, date", so a header needs more to show for itself."""
    lines = [line for _, line in islice(numbered_lines(path, encoding), LINES_BEFORE_HEADER)]
    if lines and headings.column(lines[0]) == "text":
        return True
    for separator in SEPARATORS:
        rows = [line[:10_000].split(separator) for line in lines]
        for position, row in enumerate(rows):
            is_above_rows = position == 0 or any(len(row) == len(below) for below in rows[position + 1 :][:1])
            if len(row) > 1 and is_above_rows:
                names = {*map(headings.column, row), *headings.likely(row).values()} - {None}
                if len(names) > 1 and names & {"user_id", "text", "post_id"}:
                    return True
    return False
