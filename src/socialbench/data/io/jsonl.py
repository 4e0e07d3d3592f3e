"""Reading JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from socialbench.data.corpus.limits import MAX_JSON_BYTES
from socialbench.data.corpus.origin import Origin
from socialbench.data.io.compression import ending
from socialbench.data.io.delimited import decode
from socialbench.data.io.headings import Headings
from socialbench.data.io.lines import numbered_lines
from socialbench.errors import InputError

_MAX_KEYS = 10_000
_MAX_IGNORED_SHOWN = 20
_DECODER = json.JSONDecoder(strict=False)
# The first line, or the second if the first is spoilt, is a whole object.
_LINE_OF_OBJECT = re.compile(r"\s*+(?:(?!\[)[^\r\n]{2,}+\s++)?\{[^\r\n]*\}[ \t]*(?:[\r\n]|\Z)")
_ONE_A_LINE = 'write one whole object a line, as in {"user_id": "7"}'

Records = Iterator[tuple[int, dict[str, Any]]]


def read_jsonl(path: Path, headings: Headings, encoding: str) -> tuple[pd.DataFrame, Origin]:
    """A key that a line lacks is an empty cell."""
    origin = Origin(str(path), "line")
    wanted: dict[str, dict[int, Any]] = {}
    ignored: dict[str, None] = {}
    numbers, nested = [], [key for key in headings.renamed if "." in key]
    for number, row in json_records(path, encoding, origin):
        numbers.append(number)
        for key, value in (row | {key: _nested_value(row, key) for key in nested if key not in row}).items():
            if key not in wanted and key not in ignored:
                if len(wanted) + len(ignored) == _MAX_KEYS:
                    raise origin.error(
                        number, f"more than {_MAX_KEYS:,} different keys; a key names a column"
                    )
                if headings.column(key):
                    wanted[key] = {}
                else:
                    ignored[key] = None
            if key in wanted:
                wanted[key][number] = value
    wanted = {
        key: cells
        for key, cells in wanted.items()
        if key not in nested or any(v is not None for v in cells.values())
    }
    if not wanted and not ignored:
        raise origin.error(1, "the file is empty")
    # As objects, since pandas would round whole numbers that stand beside a missing one.
    columns = {key: pd.Series(cells, dtype=object).reindex(numbers) for key, cells in wanted.items()}
    return pd.DataFrame(columns | dict.fromkeys(list(ignored)[:_MAX_IGNORED_SHOWN]), numbers), origin


def _nested_value(value: Any, path: str) -> Any:
    """The value at a dotted path, such as user.id."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def json_records(path: Path, encoding: str, origin: Origin) -> Records:
    """The objects of JSON Lines, or of a .json file with an array, one object or lines; perhaps gzipped.

    They are numbered by line. In an array they are counted instead, and `origin.unit` then says so.
    """
    if ending(path) != ".json":
        return _line_records(path, encoding, origin)
    text = decode(path, encoding, MAX_JSON_BYTES, "Save it with one object a line, as .jsonl.")
    try:
        document = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        if not text.strip() or _LINE_OF_OBJECT.match(text):
            return _line_records(path, encoding, origin)
        raise InputError(f"{path}, line {getattr(error, 'lineno', 1)}: {_cause(error)}.") from None
    return _objects(document, origin) if isinstance(document, list) else _objects([document], origin)


def _objects(values: list[Any], origin: Origin) -> Records:
    origin.unit = "object"
    for number, value in enumerate(values, 1):
        if isinstance(value, dict):
            yield number, value
        else:
            origin.reject('{} is not an object, such as {"user_id": "7"}', {number: value})


def _line_records(path: Path, encoding: str, origin: Origin) -> Records:
    for position, (number, line) in enumerate(numbered_lines(path, encoding)):
        if position == 0 and line.strip() in ("[", "{", "[{"):
            raise origin.error(number, "this is JSON over several lines, so end the file's name in .json")
        try:
            record = _DECODER.decode(line)
        except json.JSONDecodeError:
            origin.reject(f"not JSON: {{}}; {_ONE_A_LINE}", {number: line})
        except (ValueError, RecursionError) as error:
            origin.reject(_cause(error), {number: line})
        else:
            if isinstance(record, dict):
                yield number, record
            else:
                origin.reject(f"not an object; {_ONE_A_LINE}, or name an array's file .json", {number: line})


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON at column {error.colno} ({error.msg}); the file may be cut short"
    return "a number is too long, or lists are nested too deeply"
