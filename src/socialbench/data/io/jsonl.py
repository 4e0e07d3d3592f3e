"""Reading the objects of JSON Lines and of JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from socialbench.data.corpus.limits import MAX_JSON_BYTES
from socialbench.data.corpus.origin import Origin
from socialbench.data.io.compression import ending
from socialbench.data.io.lines import decode, numbered_lines
from socialbench.errors import InputError

_DECODER = json.JSONDecoder(strict=False)
# The first line, or the second if the first is spoilt, is a whole object.
_LINE_OF_OBJECT = re.compile(r"\s*+(?:(?!\[)[^\r\n]{2,}+\s++)?\{[^\r\n]*\}[ \t]*(?:[\r\n]|\Z)")
_ONE_A_LINE = 'write one whole object a line, as in {"user_id": "7"}'

Records = Iterator[tuple[int, dict[str, Any]]]


def json_records(path: Path, encoding: str, origin: Origin) -> Records:
    """The objects of JSON Lines, or of a .json file with an array, one object or lines; perhaps gzipped.

    They are numbered by line. In an array they are counted instead, and `origin.unit` then says so.
    """
    if ending(path) != ".json" or _has_lines(path, encoding):
        return _line_records(path, encoding, origin)
    text = decode(path, encoding, MAX_JSON_BYTES, "Save it with one object a line, as .jsonl.")
    try:
        document = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        if not text.strip() or _LINE_OF_OBJECT.match(text):
            return _line_records(path, encoding, origin)
        raise InputError(f"{path}, line {getattr(error, 'lineno', 1)}: {_cause(error)}.") from None
    return array_records(document if isinstance(document, list) else [document], origin)


def _has_lines(path: Path, encoding: str) -> bool:
    """Whether more follows a first line that is a whole object. Such a file is streamed, and has no limit."""
    with suppress(InputError, ValueError, RecursionError):
        (_, first), _ = islice(numbered_lines(path, encoding), 2)
        return isinstance(_DECODER.decode(first), dict)
    return False


def array_records(values: list[Any], origin: Origin) -> Records:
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
