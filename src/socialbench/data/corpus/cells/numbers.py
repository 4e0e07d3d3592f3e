"""Reading numbers, counts and flags."""

import math
import re
import unicodedata

from socialbench.data.corpus.cells.missing import is_missing, left_empty
from socialbench.data.corpus.cells.values import Changed, value_of

_YES, _NO = {"1", "1.0", "true", "t", "yes", "y", "是"}, {"0", "0.0", "false", "f", "no", "n", "否"}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*")
_UNITS = {
    "": 1, "k": 10**3, "千": 10**3, "w": 10**4, "万": 10**4, "萬": 10**4, "m": 10**6, "百万": 10**6,
    "千万": 10**7, "亿": 10**8, "億": 10**8, "b": 10**9,
}  # fmt: skip
# The label of a button, which stands alone while nobody has pressed it.
_LIKES = "点赞|點讚|赞|讚|likes?"
_DISPLAYED = re.compile(
    rf"(?:(?:{_LIKES}) ?)?\[?(?P<number>\d[\d.,]{{0,20}}) ?(?P<unit>{'|'.join(_UNITS)})\+?\]?"
    rf" ?(?:[个次]?(?:{_LIKES}))?"
)


def read_flag(text: str) -> float | Changed[float]:
    if is_missing(text):
        return left_empty(text, math.nan)
    if text.lower() not in _YES | _NO:
        raise ValueError("is not 1 or 0, true or false, yes or no")
    return float(text.lower() in _YES)


def read_count(text: str) -> float | Changed[float]:
    """A whole number, or one as a platform displays it."""
    plain = _to_ascii(text).lower()
    if re.fullmatch(_LIKES, plain):
        return Changed(0.0, "with a button's label alone, read as 0")
    shown = _DISPLAYED.fullmatch(plain)
    if not shown or shown["number"] == plain:
        return _read_whole(text)
    if shown["unit"]:
        count = round(value_of(read_weight(shown["number"])) * _UNITS[shown["unit"]], 0)
    else:
        count = value_of(_read_whole(shown["number"]))
    return Changed(count, "such as 3.4万, 2.5K or 99+, read as numbers")


def _read_whole(text: str) -> float | Changed[float]:
    """The mark in 1,234 or 1.234 can only separate thousands."""
    count = read_number(re.sub(r"[,.]", "", text) if _GROUPED.fullmatch(_to_ascii(text)) else text)
    if value_of(count) < 0 or value_of(count) % 1 > 0:
        raise ValueError("is not a whole number of zero or more")
    return count


def read_weight(text: str) -> float | Changed[float]:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("may have a decimal comma or a thousands mark; write it as 1.234 or 1234")
    weight = read_number(text)
    if value_of(weight) < 0:
        raise ValueError("is negative")
    return weight


def read_degrees(text: str, limit: int) -> float | Changed[float]:
    degrees = read_number(text)
    if abs(value_of(degrees)) > limit:
        raise ValueError(f"is not between -{limit} and {limit} degrees")
    return degrees


def read_number(text: str) -> float | Changed[float]:
    if is_missing(text):
        return left_empty(text, math.nan)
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


def _to_ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")
