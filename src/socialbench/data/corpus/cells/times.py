"""Reading times as Unix seconds."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache, partial

from dateutil import parser

from socialbench.data.corpus.cells.missing import is_missing, left_empty
from socialbench.data.corpus.cells.relative_times import is_relative, resolve, with_colons
from socialbench.data.corpus.cells.values import Changed, Column, Reader, value_of
from socialbench.data.corpus.options import DATE_ORDERS, DateOrder, ReadOptions

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
# dateutil would guess its order, even after a weekday or a time of day.
_SHORT_DATE = re.compile(
    r"(?P<before>(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|\d\d?:[\d:]+(?: ?[ap]m)?),? )*)"
    r"(?P<day>\d{1,2}[/.\- ]\d{1,2}[/.\- ](?:\d{4}|\d\d?))(?!\d|(?<= \d\d):|(?<= \d):)",
    re.IGNORECASE,
)
_CHINESE_DATE = re.compile(r"(\d{4}|\d\d) ?年 ?(\d{1,2}) ?月 ?(\d{1,2}) ?[日号號] ?(?:(?:星期|[周週])\w)?")
_TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
# What Weibo's and Xiaohongshu's pages show around a time.
_AROUND = re.compile(
    r"^(?:[编編][辑輯]|[发發][布佈])[于於][:： ]*|\s*(?:[来來]自|转赞人数|[发發][布佈][于於]).*"
    # The writer's province.
    r"|(?<=[-:]\d\d) (?![上下中]午|[早晚]上|凌晨|\w*[时時][间間])[\u4e00-\u9fff]{2,8}$",
    re.DOTALL,
)
# What Twitter's pages show between the time of day and the date.
_BETWEEN = re.compile(r" · |(?<=[AP]M) - ")
# Programs write these for no time, and China's clocks show the last as 1970-01-01 08:00.
_ZEROS = (0, -1, 8 * 3600)
_NO_DATE = re.compile(r"0000-00-00.*|0001-01-01.*")
_MONTH_AND_DAY = r"(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
# A column is refused if all its numbers have one of these forms. The day numbers are of 1982 to 2064.
_NOT_SECONDS = {
    r"[3-5]\d{4}([.,]\d+)?": (
        "looks like a spreadsheet's day number, not Unix seconds; format the column as dates"
    ),
    rf"[0-2]\d{_MONTH_AND_DAY}|20[0-2]\d{_MONTH_AND_DAY}([01]\d|2[0-3])": (
        "may be a date or Unix seconds; write it as 2024-03-25 14:00"
    ),
}
_MAX_SECONDS = 1e11  # The year 5138; milliseconds since 1973 are larger.
_FINER_UNITS = {"milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_YEAR_1973, _YEAR_2100 = 1e8, 4.1e9
_MIN_AMONG_DATES = 1e6
_MAX_CHARS = 100
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
_FIRST_SHORT_YEAR = 1969


def time_reader(column: Column) -> Reader:
    """One date such as 25/03/2024 settles the order of day and month for its whole column."""
    given = [text for text in column.cells if not is_missing(text)]
    for form, cause in _NOT_SECONDS.items():
        if given and all(re.fullmatch(form, text) for text in given):
            return partial(_refuse, cause)
    orders = {column.options.date_order} if column.options.date_order else set(DATE_ORDERS)
    if not column.options.date_order:
        for written in {match["day"] for text in given if (match := _SHORT_DATE.match(text))}:
            orders &= _readings(written).keys() or orders
    has_dates = any(not _NUMBER.fullmatch(text) or _COMPACT_DATE.fullmatch(text) for text in given)
    parse = partial(_read_time, orders=orders, has_dates=has_dates, options=column.options)

    @cache
    def starts_late() -> bool:
        """Whether a zero stands alone, and is not the start of a count of seconds."""
        seconds = set()
        for text in given:
            with suppress(ValueError):
                seconds.add(value_of(parse(text)))
        return min((s for s in seconds if s not in _ZEROS and not math.isnan(s)), default=0) > _YEAR_1973

    def read(text: str) -> float | Changed[float]:
        time = parse(text)
        return left_empty(text, math.nan) if time in _ZEROS and starts_late() else time

    return read


def _refuse(cause: str, text: str) -> float | Changed[float]:
    if is_missing(text):
        return left_empty(text, math.nan)
    raise ValueError(cause)


def _read_time(
    text: str, orders: set[DateOrder], has_dates: bool, options: ReadOptions
) -> float | Changed[float]:
    if is_missing(text) or _NO_DATE.match(text):
        return left_empty(text, math.nan)
    if len(text) > _MAX_CHARS:
        raise ValueError("is too long for a date")
    if _COMPACT_DATE.fullmatch(text):
        text = f"{text[:8]} {text[8:]}".strip()
    elif _NUMBER.fullmatch(text):
        return _read_number(float(text.replace(",", ".")), has_dates)
    zone = options.time_zone or UTC
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        text = with_colons(text if text.isascii() else _AROUND.sub("", text))
        if is_relative(text):
            if not options.crawled:
                return Changed(
                    math.nan, "naming no day or year, left empty; --crawled gives the day of the crawl"
                )
            crawled = options.crawled.astimezone(zone) if options.crawled.tzinfo else options.crawled
            moment = resolve(text, crawled.replace(tzinfo=zone), day_first=orders == {"dmy"})
            return Changed(moment.timestamp(), "naming no day or year, counted back from the crawl")
        moment = _parse_date(text, orders)
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def _read_number(number: float, has_dates: bool) -> float | Changed[float]:
    if has_dates and 0 < number < _MIN_AMONG_DATES:
        raise ValueError("stands among dates, and may be a day number or a year; write it as 2024-03-25")
    if abs(number) <= _MAX_SECONDS:
        return number
    for unit, per_second in _FINER_UNITS.items():
        if _YEAR_1973 < number / per_second < _YEAR_2100:
            return Changed(number / per_second, f"in {unit}, read as such")
    raise ValueError("is too large for Unix seconds or milliseconds")


def _parse_date(text: str, orders: set[DateOrder]) -> datetime:
    with suppress(ValueError):
        return datetime.strptime(text, _TWITTER_TIME)
    text = _BETWEEN.sub(" ", text)
    if chinese := _CHINESE_DATE.match(text):
        text = f"{_whole_year(chinese[1])}-{chinese[2]:0>2}-{chinese[3]:0>2} {text[chinese.end() :].strip()}"
    elif short := _SHORT_DATE.match(text):
        text = f"{_only_reading(short['day'], orders)} {short['before']}{text[short.end() :].strip()}"
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    # dateutil reads GMT+8 as eight hours behind, as POSIX does and people don't.
    text = re.sub(r"(?:GMT|UTC)\s*(?=[+-]\d)", "", text)
    try:
        # The parser fills in what is missing, so two defaults agree only on a whole date.
        first, second = (
            parser.parse(text, default=default, yearfirst=orders == {"ymd"}, tzinfos=_zone)
            for default in _DEFAULTS
        )
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date or Unix seconds; write it as 2024-03-25 14:30+08:00") from None
    if first != second:
        raise ValueError("lacks a day, month or year; write it as 2024-03-25")
    return first


def _only_reading(written: str, orders: set[DateOrder]) -> date:
    readings = _readings(written)
    # In a column that mixes two orders, a spreadsheet may have swapped any of the days and months.
    days = {day for order, day in readings.items() if order in orders or not orders}
    if not days:
        raise ValueError("is not a date" + f" in the order {' or '.join(sorted(orders))}" * bool(readings))
    if len(days) > 1 or (not orders and len(readings) == 1):
        is_year = len({day.year for day in days}) > 1
        doubt = "a two-digit year that could be first or last" if is_year else "a day and month"
        raise ValueError(
            f"has {doubt}, which this column does not tell apart; give the order, as in bench data import "
            "--date-order ymd, dmy or mdy"
        )
    return days.pop()


def _readings(written: str) -> dict[DateOrder, date]:
    """The day that three numbers name in each order in which they name one."""
    readings: dict[DateOrder, date] = {}
    for order in DATE_ORDERS:
        fields = dict(zip(order, re.split(r"\D", written), strict=True))
        if len(fields["y"]) > 1:
            with suppress(ValueError):
                readings[order] = date(_whole_year(fields["y"]), int(fields["m"]), int(fields["d"]))
    return readings


def _whole_year(year: str) -> int:
    return int(year) if len(year) > 2 else _FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("a name such as CST stands for several zones")
    return offset
