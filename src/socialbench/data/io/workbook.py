"""Reading the one sheet of an Excel workbook that holds a table."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from defusedxml import DefusedXmlException

from socialbench.data.corpus.cells.values import as_text
from socialbench.data.corpus.limits import LINES_BEFORE_HEADER, MAX_SHEET_ROWS, MAX_WORKBOOK_BYTES
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.schema import TEXT_KINDS, ColumnKind, name_key, table_named
from socialbench.data.io.headings import Headings
from socialbench.errors import EmptyFileError, InputError, listed

# Excel keeps 15 digits of a number, and writes zeros for the rest.
_MIN_ROUNDED = 10**15
# The number 1991, in a cell that is formatted as a date, is a day in this year.
_YEAR_OF_YEARS = 1905
_MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def read_workbook(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """Every cell as text, indexed by its row's number."""
    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings():
            _check_size(archive, path)
            # They are about styles and extensions, which hold no data.
            warnings.filterwarnings("ignore", module=r"openpyxl\.")
            with _open(path, data_only=True) as book:
                sheet = _sheet(book, headings, path, origin := Origin(str(path)))
                # A sheet that is read as a stream shows neither merged cells nor formulas.
                source = archive.read(sheet._worksheet_path)
                formulas = {}
                if _FORMULA.search(source):
                    with _open(path) as written:
                        cells = (cell for row in _rows(written[sheet.title]) for cell in row)
                        formulas = {cell.coordinate: cell.value for cell in cells if cell.data_type == "f"}
                return _table(sheet, headings, formulas, _MERGED.findall(source), origin)
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        # A damaged file can make openpyxl raise nearly anything.
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise InputError(f"{path} declares XML entities, which are never expanded.") from None
        raise InputError(f"{path}: not a readable Excel workbook. Save it again, with no password.") from None


def _open(path: Path, data_only: bool = False) -> "closing[Any]":
    # Imported here because it is slow to load.
    from openpyxl import load_workbook

    return closing(load_workbook(path, read_only=True, data_only=data_only, keep_links=False))


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state a sheet's size wrongly, which would cut it short.
    sheet.reset_dimensions()
    rows = sheet.iter_rows()
    yield from islice(rows, MAX_SHEET_ROWS)
    if next(rows, None) is not None:
        raise ValueError("more rows than a sheet can have")


def _top(sheet: Any) -> list[list[str]]:
    rows = islice(_rows(sheet), LINES_BEFORE_HEADER)
    return [[str(cell.value or "") for cell in row] for row in rows] or [[]]


def _sheet(book: Any, headings: Headings, path: Path, origin: Origin) -> Any:
    """The sheet with the table. One of notes may list the columns' names too, but not in one row."""
    tops = {sheet: _top(sheet) for sheet in book.worksheets}
    filled = [sheet for sheet, top in tops.items() if any(map(any, top))]
    if not filled:
        raise EmptyFileError(f"{path}: no header found, since the workbook is empty.")
    known = {sheet: max(map(headings.count, top)) for sheet, top in tops.items()}
    if not any(known.values()):
        rows = (row for top in tops.values() for row in top if headings.likely(row))
        raise headings.not_found(path, max(rows, key=lambda row: len(headings.likely(row)), default=()))
    known = {
        sheet: count for sheet, count in known.items() if count and sheet.sheet_state == "visible"
    } or known
    tables = [sheet for sheet, count in known.items() if count >= min(2, max(known.values()))]
    name = headings.table or path.stem
    tables = [
        sheet for sheet, count in known.items() if count and name_key(sheet.title) == name_key(name)
    ] or tables
    if len(tables) > 1:
        titles = [repr(sheet.title) for sheet in tables]
        raise InputError(
            f"{path} has a table on the sheets {listed(titles[:-1])} and {titles[-1]}. Keep "
            f"one, or name the one to read {name!r}."
        )
    if unread := [repr(one.title) for one in filled if one is not tables[0] and not table_named(one.title)]:
        origin.count("", f"sheets beside {tables[0].title!r}, not read: {listed(unread)}", len(unread))
    return tables[0]


def sheet_titles(path: Path) -> list[str]:
    """The titles of the visible sheets. A file that can't be read has none, and `read_workbook` says why."""
    with suppress(Exception), zipfile.ZipFile(path) as archive:
        _check_size(archive, path)
        with _open(path) as book:
            return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return []


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path} unpacks to more than {MAX_WORKBOOK_BYTES // 2**30} GB. Save it as CSV.")


def _table(
    sheet: Any, headings: Headings, formulas: dict[str, Any], merged: list[bytes], origin: Origin
) -> tuple[pd.DataFrame, Origin]:
    from openpyxl.utils import range_boundaries

    first_rows = _top(sheet)
    start = headings.find(first_rows, origin.name) + 1
    header = first_rows[start - 1]
    wanted = {index: name for index, heading in enumerate(header) if (name := headings.column(heading))}
    rows, spoilt = {}, dict[tuple[int, int], tuple[str, object]]()
    for number, row in enumerate(islice(_rows(sheet), start, None), start + 1):
        texts = {}
        for index, name in wanted.items():
            try:
                texts[index] = (
                    _text(row[index], headings.kinds.get(name), formulas) if index < len(row) else ""
                )
            except ValueError as error:
                texts[index] = "?"
                spoilt[number, index] = f"{name} {error.args[0]}", row[index].value
        is_filled = any(str(cell.value).strip() for cell in row if cell.value is not None)
        if (is_filled or any(map(str.strip, texts.values()))) and any(
            texts[index] != header[index] for index in wanted
        ):
            rows[number] = texts
    frame = pd.DataFrame(list(rows.values()), list(rows), list(wanted), dtype="str")
    for left, top, _, bottom in (range_boundaries(cells.decode()) for cells in merged):
        # A cell that is merged over several rows stands in each of them.
        if left and left - 1 in wanted and top in rows:
            frame.loc[top:bottom, left - 1] = rows[top][left - 1]
            if fault := spoilt.get((top, left - 1)):
                spoilt |= {(number, left - 1): fault for number in frame.loc[top:bottom].index}
    for (number, _), (cause, value) in sorted(spoilt.items()):
        origin.reject(cause, {number: value})
    frame = frame.drop(list({number for number, _ in spoilt}))
    named = [index for index, heading in enumerate(header) if heading.strip()]
    return frame.reindex(columns=named).set_axis([header[index] for index in named], axis=1), origin


def _text(cell: Any, kind: ColumnKind | None, formulas: dict[str, Any]) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    formula = formulas.get(getattr(cell, "coordinate", "")) if formulas else None
    is_uncomputed = formula and value is None and cell.data_type != "str"
    if is_uncomputed or (cell.data_type == "e" and value != "#N/A"):
        if kind in TEXT_KINDS and isinstance(formula, str) and value in (None, "#NAME?"):
            # A post such as "=) thanks", which was taken for a formula.
            return formula
        cause = "a formula that was never computed" if is_uncomputed else f"the error {value}"
        raise ValueError(f"is {cause}; put its value there, as text")
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return as_text(unescape(value).replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(value, date) and kind == "birth year" and value.year != _YEAR_OF_YEARS:
        # To a birthday that is typed without a year, Excel adds the current one, which it does not show.
        has_year = re.search("[ye]", re.sub(r'\[[^]]*\]|"[^"]*"', "", cell.number_format), re.IGNORECASE)
        return value.isoformat()[0 if has_year else 5 : 10]
    if isinstance(value, date | time | timedelta) and kind not in ("time", *TEXT_KINDS):
        raise ValueError("is the date or time {}; format the column as text, and type it again")
    if isinstance(value, int | float) and abs(value) >= _MIN_ROUNDED:
        return f"{value:.14e}"
    if isinstance(value, int) and value >= 0 and re.fullmatch("0{2,40}", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return as_text(value)
