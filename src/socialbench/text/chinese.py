"""Traditional Chinese as Simplified."""

from functools import cache

import regex
from opencc import OpenCC

from socialbench.text.patterns import HAN

_HAN = regex.compile(HAN)


def has_han(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def simplify(text: str) -> str:
    return str(_converter().convert(text)) if has_han(text) else text


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
