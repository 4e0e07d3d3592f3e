"""MIND (Wu et al. 2020): `news.tsv` and `behaviors.tsv`, in one folder or in one for each part."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from socialbench.core.progress import bar
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.importers.splits import assign_splits, by_part, find_files, part_of
from socialbench.data.importers.writer import CorpusWriter
from socialbench.data.io.delimited import unquote
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_NEWS, _BEHAVIOURS = "news.tsv", "behaviors.tsv"
_CLICKED = {"1": True, "0": False}
_IMPRESSION_COLUMNS = ("user_id", "item_id", "clicked", "impression_id", "time", "split")
# Times are whole seconds, so this is before the impression and after every earlier one.
_JUST_BEFORE = 0.5


def read_mind(source: Path, options: ReadOptions, writer: CorpusWriter) -> None:
    parts = _parts(source)
    items = _read_news([folder / _NEWS for folder in parts.values()], options.encoding, writer)
    split_of, histories = _splits(parts, options.encoding), _Histories()
    with bar("Importing"):
        for name, folder in parts.items():
            # The ids keep MIND's own name for the part.
            split, prefix = split_of[name], name.replace("valid", "dev") + "-" * bool(name)
            log.info("Reading %s, %s.", folder, f"as {split}" if split else "to be split by time")
            writer.origins.append(origin := Origin(str(folder / _BEHAVIOURS), "line"))
            for row in _impressions(folder / _BEHAVIOURS, options.encoding, items, origin):
                histories.add(row)
                user, key, time = row.user, prefix + row.name, row.time
                rows = [(user, item, clicked, key, time, split) for item, clicked in row.shown]
                writer.append("impressions", _IMPRESSION_COLUMNS, rows)
        for rows in histories.rows():
            writer.append("history", ("user_id", "item_id", "time"), rows)


def _parts(source: Path) -> dict[str, Path]:
    folders = [path.parent for path in find_files(source, _BEHAVIOURS)]
    if not folders:
        raise InputError(
            f"{source} has no {_BEHAVIOURS}, nor has a folder in it. Unpack MIND's zip files there."
        )
    unpacked = {"", *(part_of(folder.relative_to(source)) for folder in folders)}
    for path in sorted(source.iterdir()):
        if (path.is_dir() or path.suffix.lower() == ".zip") and part_of(Path(path.name)) not in unpacked:
            raise InputError(f"{path} gives no {_BEHAVIOURS}. Unpack that part, or move it away.")
    parts = by_part(folders, source, "Keep one folder for each, named like MINDsmall_train.")
    if len(parts) > 1 and "train" not in parts:
        raise InputError(f"{source} has several parts, and none is named like MINDsmall_train.")
    return parts


def _splits(parts: dict[str, Path], encoding: str) -> dict[str, str]:
    """MIND keeps its test's clicks secret. Such a part is still held out, to be predicted."""
    labelled = [part for part in parts if part != "test" or _has_clicks(parts[part] / _BEHAVIOURS, encoding)]
    return {"test": "test" if len(labelled) > 1 else ""} | assign_splits(labelled)


def _has_clicks(path: Path, encoding: str) -> bool:
    # More than one line, since the first may be bad.
    return any(re.search(r"-[01]\W*$", line) for _, line in islice(numbered_lines(path, encoding), 10))


def _fields(path: Path, encoding: str, count: int, origin: Origin) -> Iterator[tuple[int, list[str]]]:
    number = 0
    for number, line in numbered_lines(path, encoding):
        fields = [unquote(cell).strip() for cell in line.split("\t")]
        if len(fields) < count or any(fields[count:]):
            origin.reject(f"{{}} fields where MIND has {count}, separated by tabs", {number: len(fields)})
        else:
            yield number, fields
    if not number:
        raise InputError(f"{path} is empty.")


def _read_news(paths: list[Path], encoding: str, writer: CorpusWriter) -> set[str]:
    items: dict[str, tuple[str, tuple[str, ...]]] = {}
    topics: dict[str, tuple[str, str]] = {}
    for path in paths:
        writer.origins.append(origin := Origin(str(path), "line"))
        for number, (item, category, subcategory, title, *_) in _fields(path, encoding, 8, origin):
            # Subcategories of different categories share names.
            leaf = f"{category}/{subcategory}" if subcategory else category
            described = title, (leaf,) if leaf else ()
            if not item:
                origin.reject("no news id", {number: item})
            elif items.setdefault(item, described) != described:
                origin.reject("news {} is listed before with another title or category", {number: item})
            else:
                topics[category] = category, ""
                if subcategory:
                    topics[leaf] = subcategory, category
    topics.pop("", None)
    writer.append("topics", ("topic_id", "name", "parent_id"), [(key, *row) for key, row in topics.items()])
    writer.append("items", ("item_id", "title", "topics"), [(key, *row) for key, row in items.items()])
    return set(items)


@dataclass(frozen=True)
class _Impression:
    name: str
    user: str
    time: float
    history: str
    shown: list[tuple[str, bool | None]]


def _impressions(path: Path, encoding: str, items: set[str], origin: Origin) -> Iterator[_Impression]:
    names = set()
    for number, (name, user, time, history, candidates, *_) in _fields(path, encoding, 5, origin):
        seconds, shown, faults = _seconds(time), list(map(_shown, candidates.split())), {}
        if not (name and user and candidates):
            faults["the impression's id, user or candidates are empty"] = ""
        elif name in names:
            faults["impression {} is also on an earlier line"] = name
        if seconds is None:
            faults["time {} is not written like 11/9/2019 6:42:51 PM"] = time
        if unknown := {*history.split(), *(item for item, _ in shown)} - items:
            faults[f"news {{}} is not in {_NEWS}"] = min(unknown)
        for cause, value in faults.items():
            origin.reject(cause, {number: value})
        if not faults and seconds is not None:
            names.add(name)
            yield _Impression(name, user, seconds, history, shown)


def _shown(candidate: str) -> tuple[str, bool | None]:
    item, _, mark = candidate.rpartition("-")
    return (item, _CLICKED[mark]) if mark in _CLICKED else (candidate, None)


@lru_cache(maxsize=1024)
def _seconds(text: str) -> float | None:
    try:
        return datetime.strptime(text, "%m/%d/%Y %I:%M:%S %p").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None


@dataclass
class _Histories:
    """MIND repeats a user's history with every impression, and gives it no times."""

    listed: dict[tuple[str, str], float] = field(default_factory=dict)
    """When each user's history, as written, was first given."""
    clicked: dict[tuple[str, str], float] = field(default_factory=dict)
    """When each user first clicked each item in an impression."""

    def add(self, impression: _Impression) -> None:
        user, time = impression.user, impression.time
        self.listed[user, impression.history] = min(time, self.listed.get((user, impression.history), time))
        for item in (item for item, clicked in impression.shown if clicked):
            self.clicked[user, item] = min(time, self.clicked.get((user, item), time))

    def rows(self) -> Iterator[list[tuple[Any, ...]]]:
        """Each click is dated by the first history that has it, so no earlier impression can see it."""
        last_user, known = "", set[str]()
        for user, time, history in sorted((user, time, text) for (user, text), time in self.listed.items()):
            if user != last_user:
                last_user, known = user, set()
            new = [item for item in history.split() if item not in known]
            known.update(new)
            yield [
                (user, item, time - _JUST_BEFORE)
                for item in new
                if self.clicked.get((user, item), time) >= time
            ]
