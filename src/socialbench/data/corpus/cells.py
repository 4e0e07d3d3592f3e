"""Reading one cell. Each reader takes stripped text, and raises `ValueError` with the cause."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import date

import numpy as np

from socialbench.text.hashtags import normalise_tag

SPLITS = ("train", "valid", "test")

_NO_VALUE = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-"}
_YES, _NO = {"1", "1.0", "true", "t", "yes", "y", "是"}, {"0", "0.0", "false", "f", "no", "n", "否"}
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*")
_MAX_EXACT_FLOAT = 2**53


def as_text(cell: object) -> str:
    """A data frame's cell as a file would hold it."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        # A column of whole numbers turns into floats as soon as one is missing, and long ones are rounded.
        return str(int(cell)) if math.fabs(cell) < _MAX_EXACT_FLOAT else f"{cell:.16e}"
    if isinstance(cell, Collection) and not isinstance(cell, str | bytes):
        raise ValueError("is not text, a number or a date")
    if isinstance(cell, date):
        return cell.isoformat()
    try:
        text = cell.decode() if isinstance(cell, bytes) else str(cell)
        text.encode()
    except UnicodeError:
        raise ValueError("is not valid UTF-8 text; an emoji may have been cut in half") from None
    return text


def is_missing(text: str) -> bool:
    """Whether `text` marks a missing value, as NA does. Not applied to ids or free text."""
    return text.lower() in _NO_VALUE


def read_id(text: str) -> str:
    if _ROUNDED_BY_SPREADSHEET.fullmatch(text.upper()):
        raise ValueError("is an id that was rounded as a number; export the column as text")
    return text


def read_label(text: str) -> str:
    return "" if is_missing(text) else " ".join(unicodedata.normalize("NFKC", text).lower().split())


def read_open_label(text: str) -> str:
    """A label from a set in which NA may be real, as it is for North America or Namibia."""
    if text.lower() == "na":
        raise ValueError("may be a class or a missing value; spell the class out, or leave the cell empty")
    return read_label(text)


def read_split(text: str) -> str:
    split = read_label(text)
    if split and split not in SPLITS:
        raise ValueError(f"is not one of {', '.join(SPLITS)}")
    return split


def read_flag(text: str) -> float:
    if is_missing(text):
        return math.nan
    if text.lower() not in _YES | _NO:
        raise ValueError("is not 1 or 0, true or false, yes or no")
    return float(text.lower() in _YES)


def read_count(text: str) -> float:
    """Counts are whole, so the mark in 1,234 or 1.234 separates thousands."""
    count = read_number(re.sub(r"[,.]", "", text) if _GROUPED.fullmatch(_to_ascii(text)) else text)
    if count < 0 or count % 1 > 0:
        raise ValueError("is not a whole number of zero or more")
    return count


def read_year(text: str) -> float:
    year = read_count(text)
    if year < 1000 or year > 9999:
        raise ValueError("is not a year of four digits; leave the cell empty where it is unknown")
    return year


def read_weight(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("may have a decimal comma or a thousands mark; write it as 1.234 or 1234")
    weight = read_number(text)
    if weight < 0:
        raise ValueError("is negative")
    return weight


def read_degrees(text: str, limit: int) -> float:
    degrees = read_number(text)
    if abs(degrees) > limit:
        raise ValueError(f"is not between -{limit} and {limit} degrees")
    return degrees


def read_ids(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(read_id(value.strip()) for value in values if value.strip()))


def read_tags(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(normalise_tag, values))))


def split_list(text: str) -> list[str]:
    if re.fullmatch(r"""\[(['"].*['"])?\]""", text):
        raise ValueError("is written as a program prints a list; separate the values with |")
    return text.split("|")


def split_tags(text: str) -> list[str]:
    if is_missing(text) and text != text.lower():
        # Programs write NA, NULL and NaN; a person's tag "null" is in lower case.
        return []
    # "#a #b" is how people type several tags.
    return [tag for value in split_list(text) for tag in re.split(r"[\s,;]+(?=[#＃])", value)]


def _to_ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def read_number(text: str) -> float:
    if is_missing(text):
        return math.nan
    text = re.sub(r"[ '’]", "", _to_ascii(text))
    whole, mark, fraction = (
        re.split(r"([.,])(?=[^.,]*$)", text) if re.search("[.,]", text) else (text, "", "")
    )
    if mark and mark not in whole and _GROUPED.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    try:
        number = float(f"{whole}.{fraction}" if mark else whole)
    except ValueError:
        raise ValueError("is not a number") from None
    if not math.isfinite(number):
        raise ValueError("is not a finite number")
    return number
