"""Reading lists of tags or ids: separated, marked, nested, or as a program prints them."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import pandas as pd

from socialbench.data.corpus.cells.ids import read_id
from socialbench.data.corpus.cells.missing import MARKERS, left_empty
from socialbench.data.corpus.cells.separators import suspected_separator
from socialbench.data.corpus.cells.values import (
    Changed,
    Column,
    Reader,
    as_text,
    value_of,
    without_half_emoji,
)
from socialbench.text.hashtags import normalise_tag, split_marked

# Where platforms keep the name, in an object that stands for a tag or an image.
_NAME_KEYS = (
    "tag", "text", "name", "hashtag", "hashtagName", "tag_name", "topic_title", "title", "path", "url", "id",
)  # fmt: skip
_QUOTED = r"""u?'(?:[^'\\]|\\.)*+'|u?"(?:[^"\\]|\\.)*+\""""
_EMPTY = r"\[\s*\]|\{\}|\(\)|set\(\)|list\(\)|character\(0\)"
# Python, NumPy, R and JSON.
_OF_QUOTED = re.compile(
    rf"(?:[\[({{]|c\(|list\()\s*(?:(?:{_QUOTED}|None\b|null\b|nan\b)[,\s]*+)++[\])}}]|{_EMPTY}"
)
_NUMPY = re.compile(rf"np\.str_\(({_QUOTED})\)|^array\((\[.*\])(?:,\s*dtype=.*)?\)$", re.DOTALL)
_OF_OBJECTS = re.compile(r"""\[?\s*\{\s*u?['"][^'"]*['"]\s*:.*\}\s*\]?""", re.DOTALL)
_CUT_SHORT = re.compile(r"""\[\s*(?:[{\[]|\w+\((?:\w+=)?)?\s*u?['"][^|]*""")
# Stack Exchange.
_IN_ANGLES = re.compile(r"(?:<[^<>|]+>)+")
# Spark and PostgreSQL.
_OF_BARE = re.compile(r"\[[^\[\]|]*\]|\{[^{}|]*\}")
_BARE_VALUE = re.compile(r'\s*"((?:[^"\\]|\\.)*)"|([^,]+)')
_MARK, _TWO_MARKS = re.compile("[#＃]"), re.compile("[#＃].+[#＃]")
# In lower case, these are a person's tags. Programs write NA, NULL and None.
_WORDS = ("na", "nat", "null", "none")
_DAMAGED = "starts as a printed list, but is cut short, damaged or not of texts"
_PRINTED = "printed as lists, and read as such"

_Values = Sequence[str] | Changed[Sequence[str]]


def ids_reader(column: Column) -> Reader:
    return partial(
        _read_list, _splitter(column, marked=False), lambda text: [value_of(read_id(text.strip()))]
    )


def tags_reader(column: Column) -> Reader:
    split = _splitter(column, marked=True)

    def split_tags(text: str) -> _Values:
        is_missing = (text.lower() in MARKERS and text not in _WORDS) or text in ("无", "無")
        return left_empty(text, ()) if is_missing else split(text)

    return partial(_read_list, split_tags, _tags_in)


def nested_list(cell: Iterable[object]) -> tuple[str, ...]:
    """The texts of a list that a file or a data frame holds as such."""
    values = [
        as_text(_name(value) if isinstance(value, Mapping) else value)
        for value in cell
        if not (pd.api.types.is_scalar(value) and pd.isna(value))
    ]
    return tuple(sorted(values) if isinstance(cell, set | frozenset) else values)


def printed_list(text: str) -> Sequence[str] | None:
    """The values of a list of quoted texts or of objects, and None for any other text."""
    text = _NUMPY.sub(r"\1\2", text)
    if _OF_QUOTED.fullmatch(text):
        return [_unquoted(value) for value in re.findall(_QUOTED, text)]
    if _OF_OBJECTS.fullmatch(text):
        objects = _literal(text)
        return list(map(without_half_emoji, nested_list(objects if isinstance(objects, list) else [objects])))
    if _CUT_SHORT.fullmatch(text):
        raise ValueError(_DAMAGED)
    return None


def _read_list(
    split: Callable[[str], _Values], read: Callable[[str], Iterable[str]], cell: str | tuple[str, ...]
) -> object:
    values = cell if isinstance(cell, tuple) else split(cell)
    distinct = tuple(dict.fromkeys(name for value in value_of(values) for name in read(value) if name))
    return Changed(distinct, values.change) if isinstance(values, Changed) else distinct


def _tags_in(value: str) -> Iterable[str]:
    """One value of a list may be several tags too, as "#a #b" is."""
    return map(normalise_tag, split_marked(value) if _TWO_MARKS.match(value) else [value])


def _splitter(column: Column, marked: bool) -> Callable[[str], _Values]:
    """With `marked`, a value that starts with # may be several tags."""
    written = {
        text: rows
        for text, rows in zip(column.cells, column.counts, strict=True)
        if isinstance(text, str) and text.lower() not in MARKERS
    }
    is_bracketed = all(_OF_BARE.fullmatch(text) for text in written)
    is_angled = marked and all(_IN_ANGLES.fullmatch(text) for text in written)
    separator = column.options.separator
    suspected = None if separator else suspected_separator(written)

    def split(text: str) -> _Values:
        if (values := printed_list(text)) is not None:
            return Changed(values, _PRINTED)
        if is_bracketed and _OF_BARE.fullmatch(text):
            return Changed([quoted or bare for quoted, bare in _BARE_VALUE.findall(text[1:-1])], _PRINTED)
        if is_angled and _IN_ANGLES.fullmatch(text):
            return Changed(text[1:-1].split("><"), _PRINTED)
        if suspected and suspected in text:
            raise ValueError(
                f"looks like several values; say what separates them, as in bench data import --separator "
                f"{suspected!r}, or --separator '|' if each cell is one value"
            )
        values = text.split() if separator == " " else text.split(separator or "|")
        if not marked or not _MARK.search(text):
            return values
        tags = [
            tag
            for value in values
            for tag in (split_marked(value.strip()) if _MARK.search(value) else [value])
        ]
        return Changed(tags, "with several marked tags, read apart") if len(tags) > len(values) else tags

    return split


def _name(entity: Mapping[object, object]) -> object:
    for key in _NAME_KEYS:
        if entity.get(key) is not None:
            return entity[key]
    raise ValueError(f"holds an object that has none of the keys {', '.join(_NAME_KEYS)}")


def _unquoted(value: str) -> str:
    return without_half_emoji(str(_literal(value))) if "\\" in value else value.removeprefix("u")[1:-1]


def _literal(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise ValueError(_DAMAGED) from None
