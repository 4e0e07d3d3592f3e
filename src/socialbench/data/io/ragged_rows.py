"""Rows of a CSV or TSV file that have more or fewer fields than its header."""

import re
from collections.abc import Iterator

from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import TEXT_KINDS
from socialbench.data.io.headings import Headings

Rows = Iterator[tuple[int, list[str]]]

INSIDE_BAD_ROWS = "more lines that lie inside bad rows, left out with them"
_DIGIT, _SPACE = re.compile(r"\d"), re.compile(r"\S\s+\S")


def whole_rows(rows: Rows, header: list[str], headings: Headings, separator: str, origin: Origin) -> Rows:
    """Rows as wide as the header. One that lacks only unused last columns is filled; others are faults."""
    layout = _Layout(header, headings, can_quote=separator != "\t")
    width = len(header)
    advice = f"quote a cell that holds {separator!r}" if layout.can_quote else "keep each row on one line"
    for number, row, lines in _with_broken_rows_marked(rows, header, layout):
        if lines > 1:
            cause = f"a row seems to be broken over two or more lines; {advice}"
            origin.reject(cause + " or a line break" * layout.can_quote, {number: ""})
            origin.count("", INSIDE_BAD_ROWS, lines - 1)
        elif len(row) == width:
            yield number, row
        elif layout.needed <= len(row) < width:
            origin.count("", "rows that lack only unused last columns, read all the same")
            yield number, row + [""] * (width - len(row))
        else:
            origin.reject(f"{{}} fields where the header has {width}; {advice}", {number: len(row)})
            origin.count("", INSIDE_BAD_ROWS, "".join(row).count("\n"))


class _Layout:
    """What a header says of where a row can break off."""

    def __init__(self, header: list[str], headings: Headings, can_quote: bool) -> None:
        names = [headings.column(heading) for heading in header]
        self.can_quote = can_quote
        self.is_used = [name is not None for name in names]
        self.is_text = [headings.kinds.get(name or "") in TEXT_KINDS for name in names]
        self.needed = max((count for count, used in enumerate(self.is_used, 1) if used), default=len(header))
        """The fields that a row must have."""

    def continues(self, first: list[str], fields: int, row: list[str]) -> bool:
        """Whether `row` is the rest of one that began as `first`, and has `fields` so far."""
        width, joined = len(self.is_used), fields + len(row) - 1
        if joined > width or (self.is_used[fields - 1] and not self.is_text[fields - 1]):
            return False
        if len(first) == width and len(row) < self.needed and (self.can_quote or not self.is_used[-1]):
            # The row is whole, and the line after it is a fault by itself.
            return False
        shapes = [(bool(_DIGIT.search(cells[0])), bool(_SPACE.search(cells[0]))) for cells in (first, row)]
        differs = not self.is_text[0] and shapes[0] != shapes[1]
        if not self.is_text[0] and not differs and shapes[0][0]:
            # Both start with an id or a time.
            return False
        if min(fields, len(row)) < self.needed:
            return True
        # Each could be a short row. Only where a line break can't be quoted is one likelier than not.
        return joined == width and (differs or (self.is_text[fields - 1] and not self.can_quote))


def _with_broken_rows_marked(
    rows: Rows, header: list[str], layout: _Layout
) -> Iterator[tuple[int, list[str], int]]:
    """Each row's number and cells, and the lines that it is broken over. Blank rows and headers go."""
    # Files joined end to end repeat their header.
    headers = header, ["\ufeff" + header[0], *header[1:]]
    width = len(header)
    start, first, fields, lines = 0, list[str](), 0, 0
    for number, row in rows:
        if len(row) > width and not "".join(row[width:]).strip():
            del row[width:]
        if not "".join(row).strip() or row in headers:
            continue
        if lines and min(fields, len(row)) < width and layout.continues(first, fields, row):
            fields, lines = fields + len(row) - 1, lines + 1
            continue
        if lines:
            yield start, first, lines
        start, first, fields, lines = number, row, len(row), 1
    if lines:
        yield start, first, lines
