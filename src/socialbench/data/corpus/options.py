"""What a user can say about files that would otherwise be ambiguous."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from socialbench.errors import InputError, unknown_name

DateOrder = Literal["ymd", "dmy", "mdy"]
DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)


@dataclass(frozen=True)
class ReadOptions:
    """Each is an option of `bench data import`, under the same name."""

    encoding: str = "utf-8"
    time_zone: tzinfo | None = None
    """That of times which state none. Without it, they are in UTC or in their platform's zone."""
    crawled: datetime | None = None
    """The moment from which relative times count back."""
    date_order: DateOrder | None = None
    separator: str | None = None
    """What stands between the values of a list."""
    undirected: bool = False
    skip_bad_rows: bool = False


def parse_time_zone(name: str) -> tzinfo | None:
    with suppress(ValueError):
        return datetime.strptime(name, "%z").tzinfo
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"the time zone {name!r} is not like Asia/Shanghai or +08:00.") from None


def parse_crawled(moment: str | date) -> datetime:
    """A day alone stands for its last minute, so that no post of that day is later than its crawl."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(moment)), time(23, 59))
    try:
        return datetime.fromisoformat(str(moment))
    except ValueError:
        raise InputError(f"the crawl's day {moment!r} is not like 2024-03-25 or 2024-03-25T14:30.") from None


def parse_date_order(name: str) -> DateOrder:
    for order in DATE_ORDERS:
        if order == name.lower():
            return order
    raise unknown_name("date order", name, DATE_ORDERS)
