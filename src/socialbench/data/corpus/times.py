"""Reading times as Unix seconds. A time without a zone is taken as UTC."""

import math
import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import partial

from dateutil import parser

from socialbench.data.corpus.cells import is_missing

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[/.\-](\d{1,2})[/.\-](\d{4}|\d\d)\b")
_CHINESE_DATE = re.compile(r"(\d{4})年(\d{1,2})月(\d{1,2})日")
_SPREADSHEET_DAYS = re.compile(r"[3-5]\d{4}([.,]\d+)?")  # 1982 to 2064.
_MAX_SECONDS = 1e11  # The year 5138; milliseconds since 1973 are larger.
_MIN_AMONG_DATES = 1e6
_MAX_CHARS = 100
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)


def time_reader(column: Collection[str]) -> Callable[[str], float]:
    """The reader for a column. One date such as 25/03/2024 settles whether its days come first."""
    given = [text for text in column if not is_missing(text)]
    if given and all(_SPREADSHEET_DAYS.fullmatch(text) for text in given):
        return _refuse_day_number
    dates = [match for text in column if (match := _DAY_AND_MONTH.match(text))]
    day_first = any(int(date[1]) > 12 for date in dates)
    month_first = any(int(date[2]) > 12 for date in dates)
    has_dates = any(not _NUMBER.fullmatch(text) or _COMPACT_DATE.fullmatch(text) for text in given)
    return partial(_read_time, day_first=day_first if day_first != month_first else None, has_dates=has_dates)


def _refuse_day_number(text: str) -> float:
    if is_missing(text):
        return math.nan
    raise ValueError("looks like a spreadsheet's day number, not Unix seconds; format the column as dates")


def _read_time(text: str, day_first: bool | None, has_dates: bool) -> float:
    if is_missing(text):
        return math.nan
    if len(text) > _MAX_CHARS:
        raise ValueError("is too long for a date")
    if _NUMBER.fullmatch(text) and not _COMPACT_DATE.fullmatch(text):
        seconds = float(text.replace(",", "."))
        if abs(seconds) > _MAX_SECONDS:
            raise ValueError("is too large for Unix seconds; divide milliseconds by 1000")
        if has_dates and 0 < seconds < _MIN_AMONG_DATES:
            raise ValueError("stands among dates, and may be a day number or a year; write it as 2024-03-25")
        return seconds
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_date(_CHINESE_DATE.sub(r"\1-\2-\3 ", text), day_first)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _parse_date(text: str, day_first: bool | None) -> datetime:
    numeric = _DAY_AND_MONTH.match(text)
    if numeric and len(numeric[3]) == 2 and (day_first is not False or "-" in numeric[0]):
        raise ValueError("has a two-digit year, which could be first or last; write it as 2024-03-25")
    # dateutil reads GMT+8 as eight hours behind, as POSIX does and people don't.
    text = re.sub(r"(?:GMT|UTC)\s*(?=[+-]\d)", "", text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[2]):
        raise ValueError("has a day and month that this column does not tell apart; write it as 2024-03-25")
    try:
        # The parser fills in what is missing, so two defaults agree only on a whole date.
        first, second = (
            parser.parse(text, default=default, dayfirst=bool(numeric and day_first), tzinfos=_zone)
            for default in _DEFAULTS
        )
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date or Unix seconds; write it as 2024-03-25 14:30+08:00") from None
    if first != second:
        raise ValueError("lacks a day, month or year; write it as 2024-03-25")
    return first


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("a name such as CST stands for several zones")
    return offset
