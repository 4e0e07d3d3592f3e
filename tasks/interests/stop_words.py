"""The option `stop_words`: from words or a file to a list, and from that to what a record holds."""

import os
import re
from pathlib import Path

import webencodings

from socialbench.cache.digests import digest_json
from socialbench.errors import InputError
from socialbench.text.invisible import visible
from socialbench.text.removal import spelling

_MAX_BYTES = 10**6
_MAX_WORD = 100
_MAX_SHOWN = 60
_LOOKS_LIKE_A_PATH = re.compile(r"[/\\]|\.(?:txt|csv|tsv|dic|lst|list)$", re.IGNORECASE)
_COMMENT = re.compile(r"^# .*", re.MULTILINE)


def read_words(value: object) -> tuple[str, ...]:
    """Sorted and in one spelling, so that the same words make the same run."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and _is_a_path(value)):
        text = _read_file(Path(value).expanduser())
    elif isinstance(value, list | tuple | set | frozenset) and all(isinstance(word, str) for word in value):
        text = " ".join(value)
    elif isinstance(value, str):
        text = value
    else:
        raise ValueError("give words, or the path of a file of them")
    given = re.findall(r"[^\s,，、]+", visible(text))
    if len(longest := max(given, key=len, default="")) > _MAX_WORD:
        raise InputError(f"stop_words: {longest[:20]}… is longer than {_MAX_WORD} characters.")
    words = tuple(sorted(set(map(spelling, given)) - {""}))
    if value and not words:
        raise ValueError("it has no word")
    return words


def describe_words(words: tuple[str, ...]) -> str:
    """Short enough for a board's title."""
    listed = ",".join(words)
    return listed if len(listed) <= _MAX_SHOWN else f"{len(words)} words ({digest_json(words)[:12]})"


def _is_a_path(value: str) -> bool:
    return os.path.isfile(value) or ("," not in value and bool(_LOOKS_LIKE_A_PATH.search(value)))  # noqa: PTH113


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise InputError(f"stop_words: {path} is larger than {_MAX_BYTES:,} bytes.")
        return _COMMENT.sub("", webencodings.decode(content, "utf-8", errors="strict")[0])
    except OSError as error:
        raise InputError(f"stop_words: can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"stop_words: {path} is not UTF-8 text. Save it as UTF-8.") from None
