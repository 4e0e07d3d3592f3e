"""SMP CUP 2016: Weibo users in `*_labels.txt`, `*_info.txt`, `*_links.txt` and `*_status.txt`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta, timezone
from pathlib import Path

import pandas as pd

from socialbench.core.progress import bar
from socialbench.data.corpus.cells.missing import is_missing
from socialbench.data.corpus.cells.places import chinese_region
from socialbench.data.corpus.cleaning import clean_table
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin, join_tables
from socialbench.data.importers.splits import assign_splits, by_part, find_files
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

_GENDERS = {"m": "male", "f": "female"}
_CHINA = timezone(timedelta(hours=8))
_USER_COLUMNS = ("user_id", "gender", "birth_year", "region", "name", "split")


def read_smp2016(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    def lines(kind: str) -> Iterator[str]:
        for path in find_files(source, f"*_{kind}.txt"):
            yield from (line for _, line in numbered_lines(path, options.encoding))

    users = _labelled_users(source, options.encoding, writer)
    for path in find_files(source, "*_info.txt"):
        writer.origins.append(origin := Origin(str(path), "line"))
        for _, (user, name, _) in _records(path, options.encoding, "uid||name||avatar", "||", origin):
            users.setdefault(user, {})["name"] = "" if name == "None" else name
    for line in lines("nolabel"):
        users.setdefault(line.strip(), {})
    rows = [(user, *(cells.get(name, "") for name in _USER_COLUMNS[1:])) for user, cells in users.items()]
    writer.append("users", _USER_COLUMNS, rows)
    with bar("Importing"):
        links = map(str.split, lines("links"))
        follows = dict.fromkeys((fan, user) for user, *fans in links for fan in fans if fan != user)
        writer.append("follows", ("user_id", "follows_id"), list(follows))
        if statuses := [_statuses(path, options.encoding) for path in find_files(source, "*_status.txt")]:
            posts, origin = join_tables(str(source), statuses)
            writer.origins.append(origin)
            posts = clean_table(
                "posts", posts, origin, replace(options, time_zone=options.time_zone or _CHINA)
            )
            if len(posts):
                writer.write_table("posts", posts)


def _statuses(path: Path, encoding: str) -> tuple[pd.DataFrame, Origin]:
    origin = Origin(str(path), "line")
    records = _records(path, encoding, "uid,count,count,source,time,content", ",", origin)
    rows = {number: (user, text, time) for number, (user, *_, time, text) in records}
    return pd.DataFrame(list(rows.values()), list(rows), ["user_id", "text", "time"], "str"), origin


def _labelled_users(source: Path, encoding: str, writer: CorpusWriter) -> dict[str, dict[str, str]]:
    files = find_files(source, "*_labels.txt")
    if not files:
        raise InputError(f"{source} has no file named like train_labels.txt, nor has a folder in it.")
    parts = by_part(files, source, "Keep one file of labels for each.")
    users: dict[str, dict[str, str]] = {}
    disputed = set()
    for part, split in assign_splits(parts).items():
        writer.origins.append(origin := Origin(str(parts[part]), "line"))
        form = "uid||m or f||year||province city"
        for number, (user, *fields) in _records(parts[part], encoding, form, "||", origin):
            if labels := _labels(fields, origin, number):
                labels["split"] = split
                if users.setdefault(user, labels) != labels:
                    origin.reject("user {} is listed before, with other labels or split", {number: user})
                    disputed.add(user)
    if not users and not any(origin.faults for origin in writer.origins):
        raise InputError(f"{files[0]} is empty.")
    return {user: labels for user, labels in users.items() if user not in disputed}


def _labels(fields: list[str], origin: Origin, number: int) -> dict[str, str] | None:
    gender, year, place = fields
    region = chinese_region(place)
    faults = {}
    if gender.lower() not in _GENDERS and not is_missing(gender):
        faults["gender {} is not m, f or None"] = gender
    if not year.isdecimal() and not is_missing(year):
        faults["birth year {} is not a year or None"] = year
    if region is None and not is_missing(place.partition(" ")[0]):
        faults["{} does not start with a province, 海外, 其他 or None"] = place
    for cause, value in faults.items():
        origin.reject(cause, {number: value})
    if faults:
        return None
    labels = {
        "gender": _GENDERS.get(gender.lower(), ""),
        # Some people gave two digits.
        "birth_year": year if re.fullmatch(r"[1-9]\d{3}", year) else "",
        "region": region or "",
    }
    origin.count("gender", "not given, left empty", not labels["gender"])
    origin.count("birth_year", "not given or not of four digits, left empty", not labels["birth_year"])
    origin.count("region", "not given or in none of the seven regions, left empty", not region)
    return labels


def _records(
    path: Path, encoding: str, form: str, separator: str, origin: Origin
) -> Iterator[tuple[int, list[str]]]:
    """Nothing is quoted, so the last field keeps its separators."""
    for number, line in numbered_lines(path, encoding):
        fields = [field.strip() for field in line.split(separator, form.count(separator))]
        if len(fields) > form.count(separator) and fields[0]:
            yield number, fields
        else:
            origin.reject(f"not written as {form}", {number: line})
