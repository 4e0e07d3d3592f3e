"""A post's two ids: the number, or mid, and the bid of its link, which is that number in base 62."""

import re
from string import ascii_lowercase, ascii_uppercase, digits

_VALUES = {digit: value for value, digit in enumerate(digits + ascii_lowercase + ascii_uppercase)}
# Each group of four stands for seven decimal digits.
_BID = re.compile(r"([1-9a-zA-Z][0-9a-zA-Z]{0,3}?)((?:[0-9a-zA-Z]{4}){2})")
_GROUP = 10**7


def post_id(mid: str, bid: str) -> str:
    """The number. A spreadsheet rounds that, or makes its 16th digit 0, and then the bid restores it."""
    if (mid.isdecimal() and not mid.endswith("0")) or not bid:
        return mid
    number = _as_number(bid)
    if not number or (mid.isdecimal() and abs(float(mid) - int(number)) >= 10):
        return mid or bid
    return number


def _as_number(bid: str) -> str:
    if bid.isdigit() or not (match := _BID.fullmatch(bid)):
        return ""
    number = 0
    for group in (match[1], match[2][:4], match[2][4:]):
        value = 0
        for digit in group:
            value = value * len(_VALUES) + _VALUES[digit]
        if value >= _GROUP:
            return ""
        number = number * _GROUP + value
    return str(number)
