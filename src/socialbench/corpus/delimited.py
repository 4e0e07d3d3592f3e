"""Reading CSV and TSV files. Nothing is sniffed: the known column names tell the header and the separator."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import webencodings

from socialbench.corpus.cleaning import Origin
from socialbench.corpus.schema import TABLES, column_named
from socialbench.errors import InputError, unknown_name

LONGEST_CELL = 10_000_000
_LINES_BEFORE_HEADER = 50
_SEPARATORS = ",;\t|"
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

_Rows = Iterator[tuple[int, list[str]]]


def read_delimited(path: Path, table: str, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """Every cell as text, indexed by the line on which its row starts."""
    origin = Origin(str(path), "line")
    lines = _decode(path, encoding).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    start, separator = _find_header(lines, table, origin)
    rows = _tab_rows(lines, start) if separator == "\t" else _quoted_rows(lines, start, separator, origin)
    _, header = next(rows)
    while not header[-1].strip():
        header.pop()
    numbers, records = [], []
    for number, row in rows:
        if not "".join(row).strip():
            continue
        if len(row) < len(header) or "".join(row[len(header) :]).strip():
            advice = (
                "keep each row on one line" if separator == "\t" else f"quote a cell that holds {separator!r}"
            )
            raise origin.error(number, f"{len(row)} fields where the header has {len(header)}; {advice}")
        del row[len(header) :]
        # Files joined end to end repeat their header.
        if row != header and row != ["\ufeff" + header[0], *header[1:]]:
            numbers.append(number)
            records.append(row)
    return pd.DataFrame(records, index=numbers, columns=header, dtype="str"), origin


def _decode(path: Path, encoding: str) -> str:
    if webencodings.lookup(encoding) is None:
        raise unknown_name("encoding", encoding, {"utf-16", "latin1", *webencodings.LABELS.values()})
    try:
        text: str = webencodings.decode(path.read_bytes(), encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{path}, line {line}: not {encoding} text. Save it as UTF-8, or name its encoding, "
            "as in --encoding gb18030, big5 or windows-1252."
        ) from None
    return text


def _find_header(lines: list[str], table: str, origin: Origin) -> tuple[int, str]:
    """The first of the lines with the most known names, so that a title above it is passed over."""

    def known_names(candidate: tuple[int, str]) -> int:
        headings = lines[candidate[0]][:10_000].split(candidate[1])
        return len({column_named(heading, table) for heading in headings} - {None})

    opening = range(min(len(lines), _LINES_BEFORE_HEADER))
    best = max(((number, separator) for number in opening for separator in _SEPARATORS), key=known_names)
    if not known_names(best):
        raise InputError(
            f"{origin.name}: no header found. One line must name the columns, from: "
            f"{', '.join(TABLES[table].columns)}."
        )
    is_one_column = not any(separator in lines[best[0]] for separator in _SEPARATORS)
    return (best[0], "\t") if is_one_column and origin.name.lower().endswith(".tsv") else best


def _quoted_rows(lines: list[str], start: int, separator: str, origin: Origin) -> _Rows:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    ended = (line + "\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=True)
    number = start + 1
    try:
        for row in reader:
            yield number, row
            number = start + reader.line_num + 1
    except csv.Error as error:
        advice = 'a cell that starts with " must end with one, and double those inside'
        raise origin.error(number, f"{error}; {advice}") from None


def _tab_rows(lines: list[str], start: int) -> _Rows:
    """One row a line: posts often open a quote that they never close."""
    for number, line in enumerate(lines[start:], start + 1):
        row = line.split("\t")
        yield number, [_unwrap(cell) for cell in row] if '"' in line else row


def _unwrap(cell: str) -> str:
    quoted = _WHOLLY_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
