"""Reading CSV and TSV files. The header and separator are found by the known column names."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
import webencodings

from socialbench.data.corpus.limits import LINES_BEFORE_HEADER, MAX_CELL_CHARS
from socialbench.data.corpus.origin import Origin
from socialbench.data.io.headings import Headings
from socialbench.errors import InputError, unknown_name

_BATCH_ROWS = 20_000
_LINE = re.compile(r".*\n|.+")
_SEPARATORS = ",;\t|"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))

_Rows = Iterator[tuple[int, list[str]]]


def read_delimited(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """Every cell as text, indexed by the line on which its row starts."""
    origin = Origin(str(path), "line")
    text = decode(path, encoding).replace("\r\n", "\n").replace("\r", "\n")
    start, separator = _find_header(list(islice(_lines(text), LINES_BEFORE_HEADER)), headings, origin)
    lines = islice(_lines(text), start, None)
    rows = _tab_rows(lines, start) if separator == "\t" else _quoted_rows(lines, start, separator, origin)
    _, header = next(rows)
    while not header[-1].strip():
        header.pop()
    records = _records(rows, header, separator, origin)
    # In batches, because Python's lists of strings take ten times the memory of a frame's columns.
    frames = [pd.DataFrame(columns=header, index=pd.RangeIndex(0), dtype="str")]
    while batch := dict(islice(records, _BATCH_ROWS)):
        frames.append(pd.DataFrame(list(batch.values()), index=list(batch), columns=header, dtype="str"))
    return pd.concat(frames), origin


def _records(rows: _Rows, header: list[str], separator: str, origin: Origin) -> _Rows:
    # Files joined end to end repeat their header.
    headers = header, ["\ufeff" + header[0], *header[1:]]
    advice = "keep each row on one line" if separator == "\t" else f"quote a cell that holds {separator!r}"
    for number, row in rows:
        if not "".join(row).strip():
            continue
        if len(row) != len(header):
            if len(row) < len(header) or "".join(row[len(header) :]).strip():
                raise origin.error(number, f"{len(row)} fields where the header has {len(header)}; {advice}")
            del row[len(header) :]
        if row not in headers:
            yield number, row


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


def decode(path: Path, encoding: str) -> str:
    check_encoding(encoding)
    try:
        text: str = webencodings.decode(path.read_bytes(), encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        raise not_in_encoding(path, error.object[: error.start].count(b"\n") + 1, encoding) from None
    return text


def _find_header(lines: list[str], headings: Headings, origin: Origin) -> tuple[int, str]:
    """The header's index and separator: the first line with the most known names, so a title is skipped."""

    def known_names(candidate: tuple[int, str]) -> int:
        return headings.count(lines[candidate[0]][:10_000].split(candidate[1]))

    lines = lines or [""]
    candidates = [(number, separator) for number in range(len(lines)) for separator in _SEPARATORS]
    # Only the first line may be separated by bars: further down they separate the values of a list.
    best = max((pair for pair in candidates if pair[1] != "|" or pair[0] == 0), key=known_names)
    if not known_names(best):
        raise headings.not_found(origin.name)
    is_one_column = not any(separator in lines[best[0]] for separator in _SEPARATORS)
    return (best[0], "\t") if is_one_column and origin.name.lower().endswith(".tsv") else best


def _quoted_rows(lines: Iterator[str], start: int, separator: str, origin: Origin) -> _Rows:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    number = start + 1
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise origin.error(
                number, f"a cell has over {MAX_CELL_CHARS:,} characters, or an open quote"
            ) from None
        advice = 'a cell that starts with " must end with one, and double those inside'
        raise origin.error(number, f"{error}; {advice}") from None


def _tab_rows(lines: Iterator[str], start: int) -> _Rows:
    """One row a line: posts often open a quote that they never close."""
    for number, line in enumerate(lines, start + 1):
        row = line.removesuffix("\n").split("\t")
        yield number, [unquote(cell) for cell in row] if '"' in line else row


def unquote(cell: str) -> str:
    quoted = _WHOLLY_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
