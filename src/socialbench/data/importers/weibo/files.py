"""Reading one of a crawl's files into tables of cells, as they are written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from socialbench.data.corpus.cells.values import as_text
from socialbench.data.corpus.limits import LINES_BEFORE_HEADER
from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.weibo.layouts import (
    CSV_PROFILE,
    HEADINGS,
    Layout,
    Record,
    layout_in_timeline,
    layout_of,
)
from socialbench.data.io.compression import ending, unpacked_name
from socialbench.data.io.delimited import csv_rows, header_of
from socialbench.data.io.jsonl import json_records
from socialbench.data.io.nested import nested_value
from socialbench.data.io.ragged_rows import is_filler
from socialbench.errors import InputError

# A user's id, perhaps with what a file manager adds to a copy.
_USER = re.compile(r"(\d+)(?: ?\(\d+\)|[ _-]+(?:副本|copy).*)?", re.IGNORECASE)
_CSV = (".csv", ".tsv")
_LABELS = ("性别", "生日", "所在地")
_REQUIRED = ("text", "time", "likes", "gender", "birth_year", "region")
"""A row may lack later columns, but none of these. Only some versions write the full date."""
_PADDING = " \t\r\n\ufeff\xa0"

_Records = Iterator[tuple[int, Layout | None, Record]]


@dataclass
class CrawlFile:
    path: Path
    origin: Origin
    owner: str = ""
    """The user whose timeline it is."""
    records: defaultdict[Layout, dict[int, Record]] = field(default_factory=lambda: defaultdict(dict))
    bad: set[int] = field(default_factory=set)
    """The records in which `cells` has found a fault."""

    def cells(self, layout: Layout, fields: str) -> list[str]:
        """A column, as `Fields` names it. A cell that is not a single value is a fault."""
        first, _, others = fields.partition("|")
        name, _, inner = first.partition(".")
        values = [record.get(name) for record in self.records[layout].values()]
        if inner:
            values = [nested_value(value, inner) for value in values]
        cells = [
            value.strip(_PADDING) if isinstance(value, str) else self._text(value, first, number)
            for number, value in zip(self.records[layout], values, strict=True)
        ]
        if others and not all(cells):
            return [cell or other for cell, other in zip(cells, self.cells(layout, others), strict=True)]
        return cells

    def _text(self, value: object, name: str, number: int) -> str:
        if isinstance(value, list | dict):
            if number not in self.bad:
                self.origin.reject(f"{name} {{}} is not text or a number", {number: value})
            self.bad.add(number)
            return ""
        return "" if value is None else as_text(value)


def may_hold_records(path: Path) -> bool:
    """The tools' own config.json has comments, and so is not JSON."""
    return ending(path) in (*_CSV, ".json", ".jsonl", ".ndjson") and not path.name.startswith("config")


def read_file(path: Path, encoding: str) -> CrawlFile | None:
    """None if none of the tools has written it."""
    owner = _USER.fullmatch(unpacked_name(path).stem)
    file = CrawlFile(path, Origin(str(path), "line"), owner[1] if owner else "")
    strangers = 0
    for number, layout, record in (_csv if ending(path) in _CSV else _json)(file, encoding):
        if layout:
            file.records[layout][number] = record | layout.derive(record) if layout.derive else record
            continue
        file.origin.reject("not a post, a profile or a follow, unlike the rest", {number: ""})
        if (strangers := strangers + 1) > LINES_BEFORE_HEADER and not file.records:
            break
    return None if strangers and not file.records else file


def _csv(file: CrawlFile, encoding: str) -> _Records:
    """weiboSpider writes a header on each run, with the columns of that run's settings."""
    known, separator = header_of(file.path, HEADINGS, encoding)
    if not layout_of(frozenset(known)):
        yield 1, None, {}
        return
    written, header, layout, needed = list[str](), list[str](), None, 0
    for number, row in csv_rows(file.path, separator, encoding, file.origin):
        if is_filler([cell.strip(_PADDING) for cell in row], number, file.origin):
            continue
        if not layout or HEADINGS.column(row[0]) or row == written:
            names = [HEADINGS.column(cell) or cell.strip(_PADDING) for cell in row]
            if found := layout_of(frozenset(names)):
                written, header, layout = row, names, found
                required = layout.names(*_REQUIRED) - {"完整日期"}
                needed = max(count for count, name in enumerate(header, 1) if name in required)
                continue
        if not layout:
            file.origin.count("", "lines above the header, left out")
        elif len(row) < needed:
            file.origin.reject("{} fields are too few; the row may be cut short", {number: len(row)})
        else:
            record = layout.from_row(header, row) if layout.from_row else dict(zip(header, row, strict=False))
            yield number, layout, record
            if layout is not CSV_PROFILE and any(map(record.get, _LABELS)):
                # The user has joined the profiles to the posts.
                yield number, CSV_PROFILE, {"user_id": file.owner} | record


def _json(file: CrawlFile, encoding: str) -> _Records:
    for number, record in json_records(file.path, encoding, file.origin):
        user, posts = record.get("user", {}), record.get("weibo", "")
        is_timeline = isinstance(user, dict) and isinstance(posts, list)
        if file.origin.names or (is_timeline and file.records):
            raise InputError(f"{file.path}, more than a user's timeline; keep one timeline to a file.")
        if not is_timeline:
            yield number, layout_of(frozenset(record)), record
            continue
        # weibo-crawler and weiboSpider write one object, with a profile and its timeline.
        file.owner = str(user.get("id") or file.owner).strip()
        file.origin.unit = "entry"
        file.origin.names = ["user", *(f"{count} of weibo" for count in range(1, len(posts) + 1))]
        if user:
            yield 0, layout_in_timeline(user, is_profile=True), user | {"id": file.owner}
        for position, post in enumerate(posts, 1):
            yield position, layout_in_timeline(post) if isinstance(post, dict) else None, post
