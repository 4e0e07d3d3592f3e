"""SMP CUP 2016: Weibo users in `*_labels.txt`, `*_info.txt`, `*_links.txt` and `*_status.txt`."""

import logging
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

from socialbench.core.progress import bar
from socialbench.data.corpus.cells.missing import is_missing
from socialbench.data.corpus.cells.places import chinese_region
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.splits import assign_splits, by_part, find_files
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_GENDERS = {"m": "male", "f": "female"}
_CHINA = timezone(timedelta(hours=8))
# Relative times count from the day of the crawl, which the files do not give.
_RELATIVE = re.compile(r"[今昨前]天.*|\d+ ?(秒|分钟|小时|天)前|刚刚|\d+月\d+日.*|\d\d-\d\d \d\d:\d\d")
_USER_COLUMNS = ("user_id", "gender", "birth_year", "region", "name", "split")


def read_smp2016(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    encoding = options.encoding

    def lines(kind: str) -> Iterator[tuple[Origin, int, str]]:
        for path in find_files(source, f"*_{kind}.txt"):
            yield from ((Origin(str(path), "line"), *line) for line in numbered_lines(path, encoding))

    users = _labelled_users(source, encoding)
    for origin, number, line in lines("info"):
        user, name, _ = _fields(line, "uid||name||avatar", "||", origin, number)
        users.setdefault(user, {})["name"] = "" if name == "None" else name
    for _, _, line in lines("nolabel"):
        users.setdefault(line.strip(), {})
    rows = [(user, *(cells.get(name, "") for name in _USER_COLUMNS[1:])) for user, cells in users.items()]
    writer.append("users", _USER_COLUMNS, rows)
    with bar("Importing"):
        links = (line.split() for _, _, line in lines("links"))
        follows = dict.fromkeys((fan, user) for user, *fans in links for fan in fans if fan != user)
        writer.append("follows", ("user_id", "follows_id"), list(follows))
        undated = 0
        for origin, number, line in lines("status"):
            user, _, _, _, written, text = _fields(
                line, "uid,count,count,source,time,content", ",", origin, number
            )
            try:
                time = _seconds(written)
            except ValueError:
                raise origin.error(number, f"time {written[:60]!r} is not like 2015-11-10 09:13:35") from None
            undated += time is None
            writer.append("posts", ("user_id", "text", "time"), [(user, text, time)])
    if undated:
        log.warning(
            "%s posts have a time such as 今天 08:30, which names no day. It is left empty.", f"{undated:,}"
        )


def _labelled_users(source: Path, encoding: str) -> dict[str, dict[str, str]]:
    files = find_files(source, "*_labels.txt")
    if not files:
        raise InputError(f"{source} has no file named like train_labels.txt, nor has a folder in it.")
    parts = by_part(files, source, "Keep one file of labels for each.")
    users: dict[str, dict[str, str]] = {}
    for part, split in assign_splits(parts).items():
        origin = Origin(str(parts[part]), "line")
        for number, line in numbered_lines(parts[part], encoding):
            user, gender, year, place = _fields(
                line, "uid||m or f||year||province city", "||", origin, number
            )
            gender, region = gender.lower(), chinese_region(place)
            if gender not in _GENDERS and not is_missing(gender):
                raise origin.error(number, f"gender {gender[:60]!r} is not m, f or None")
            if not year.isdecimal() and not is_missing(year):
                raise origin.error(number, f"birth year {year[:60]!r} is not a year or None")
            if region is None and not is_missing(place.partition(" ")[0]):
                raise origin.error(
                    number, f"{place[:60]!r} does not start with a province, 海外, 其他 or None"
                )
            labels = {
                "gender": _GENDERS.get(gender, ""),
                # Some people gave two digits.
                "birth_year": year if re.fullmatch(r"[1-9]\d{3}", year) else "",
                "region": region or "",
                "split": split,
            }
            if users.setdefault(user, labels) != labels:
                raise origin.error(number, f"user {user[:60]} is listed before, with other labels or split")
    if not users:
        raise InputError(f"{files[0]} is empty.")
    return users


def _fields(line: str, form: str, separator: str, origin: Origin, number: int) -> list[str]:
    """Nothing is quoted, so the last field keeps its separators."""
    fields = [field.strip() for field in line.split(separator, form.count(separator))]
    if len(fields) <= form.count(separator) or not fields[0]:
        raise origin.error(number, f"not written as {form}")
    return fields


def _seconds(text: str) -> float | None:
    if is_missing(text) or _RELATIVE.fullmatch(text):
        return None
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or _CHINA).timestamp()
