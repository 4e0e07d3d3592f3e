"""Reading CSV and TSV files. The header and separator are found by the known column names."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
import webencodings

from socialbench.data.corpus.limits import LINES_BEFORE_HEADER, MAX_CELL_CHARS
from socialbench.data.corpus.origin import Origin
from socialbench.data.io.compression import ending, open_bytes
from socialbench.data.io.headings import Headings
from socialbench.data.io.ragged_rows import INSIDE_BAD_ROWS, Rows, whole_rows
from socialbench.errors import EmptyFileError, InputError, unknown_name

_BATCH_ROWS = 20_000
_LONGEST_POST_LINES = 100
# Quotes can be so placed that every line swallows all the rest.
_MOST_REREAD = 5_000_000
_LINE = re.compile(r".*\n|.+")
SEPARATORS = ",;\t|"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))


def read_delimited(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """Every cell as text, indexed by the line on which its row starts."""
    origin = Origin(str(path), "line")
    text = _text(path, encoding)
    if not text or text.isspace():
        raise EmptyFileError(f"{path}: no header found, since the file is empty.")
    start, separator = _find_header(list(islice(_lines(text), LINES_BEFORE_HEADER)), headings, origin)
    lines = islice(_lines(text), start, None)
    rows = _tab_rows(lines, start) if separator == "\t" else _quoted_rows(lines, start, separator, origin)
    _, header = next(rows)
    while not header[-1].strip():
        header.pop()
    records = whole_rows(rows, header, headings, separator, origin)
    # In batches, because Python's lists of strings take ten times the memory of a frame's columns.
    frames = []
    while batch := dict(islice(records, _BATCH_ROWS)):
        frames.append(pd.DataFrame(list(batch.values()), index=list(batch), columns=header, dtype="str"))
    if not frames:
        return pd.DataFrame(columns=header, index=pd.RangeIndex(0), dtype="str"), origin
    return pd.concat(frames) if len(frames) > 1 else frames[0], origin


def csv_rows(path: Path, encoding: str, origin: Origin) -> Rows:
    """Every row of a comma-separated file, however wide, for a layout that its header does not describe."""
    return _quoted_rows(_lines(_text(path, encoding)), 0, ",", origin)


def _text(path: Path, encoding: str) -> str:
    return decode(path, encoding).replace("\r\n", "\n").replace("\r", "\n")


def _lines(text: str) -> Iterator[str]:
    """Lines with their ends. `splitlines` would also break a post at a form feed or a line separator."""
    return (line[0] for line in _LINE.finditer(text))


def check_encoding(encoding: str) -> None:
    if webencodings.lookup(encoding) is None:
        raise unknown_name("encoding", encoding, {"utf-16", "latin1", *webencodings.LABELS.values()})


def not_in_encoding(path: Path, line: int, encoding: str) -> InputError:
    return InputError(
        f"{path}, line {line}: not {encoding} text. Save it as UTF-8, or name its encoding, "
        "as in --encoding gb18030, big5 or windows-1252."
    )


def decode(path: Path, encoding: str, limit: int | None = None, advice: str = "") -> str:
    """A file's whole text. `advice` is for one of over `limit` bytes."""
    check_encoding(encoding)
    try:
        with open_bytes(path, limit, advice) as file:
            text: str = webencodings.decode(file.read(), encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        raise not_in_encoding(path, error.object[: error.start].count(b"\n") + 1, encoding) from None
    return text


def _find_header(lines: list[str], headings: Headings, origin: Origin) -> tuple[int, str]:
    """The header's index and separator: the first line with the most known names, so a title is skipped."""
    # Only the first line may be separated by bars: further down they separate the values of a list.
    candidates = [
        (number, separator)
        for number, line in enumerate(lines)
        for separator in [mark for mark in SEPARATORS if mark in line and (mark != "|" or not number)] or ","
    ]
    rows = [lines[number][:10_000].split(separator) for number, separator in candidates]
    number, separator = candidates[headings.find(rows, origin.name)]
    is_one_column = not any(mark in lines[number] for mark in SEPARATORS)
    return number, "\t" if is_one_column and ending(Path(origin.name)) != ".csv" else separator


def _quoted_rows(lines: Iterator[str], start: int, separator: str, origin: Origin) -> Rows:
    """After a stray quote, the lines that it swallowed are read again."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    number, reread = start + 1, 0
    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            cause = f'{error}; a cell that starts with " must end with one, and double those inside'
            if "field limit" in str(error):
                cause = f"a cell has over {MAX_CELL_CHARS:,} characters, or an open quote"
        reread += len(taken)
        if number == start + 1 or reread > _MOST_REREAD + 2 * number:
            raise origin.error(number, cause)
        deque(islice(feed(), _LONGEST_POST_LINES), 0)
        spoilt = _spoilt_lines(taken, separator)
        origin.reject(cause, {number: ""})
        origin.count("", INSIDE_BAD_ROWS, spoilt - 1)
        again.extendleft(reversed(taken[spoilt:]))
        number += spoilt
        taken.clear()


def _spoilt_lines(lines: list[str], separator: str) -> int:
    """How many lines a badly quoted row has: up to one that only closes a quote, or else just its first."""
    mark = re.escape(separator)
    for count, line in enumerate(lines[1:_LONGEST_POST_LINES], 2):
        if '"' in line:
            bare = line.replace('""', "")
            if re.search(f'(?:^|{mark}) *"[^{mark}\n]', bare):
                break
            if re.search(f'"(?:{mark}|$)', bare) and bare.count('"') % 2:
                return count
    return 1


def _tab_rows(lines: Iterator[str], start: int) -> Rows:
    """One row a line: posts often open a quote that they never close."""
    for number, line in enumerate(lines, start + 1):
        row = line.removesuffix("\n").split("\t")
        yield number, [unquote(cell) for cell in row] if '"' in line else row


def unquote(cell: str) -> str:
    quoted = _WHOLLY_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
