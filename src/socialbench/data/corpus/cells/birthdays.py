"""Finding the year in a birthday, as profiles and spreadsheets write it."""

import re
from typing import NamedTuple

from dateutil.parser import parserinfo

_STAR_SIGNS = (
    "(?:白羊|牡羊|金牛|[双雙]子|巨蟹|[狮獅]子|[处處]女|天[秤平]|天[蝎蠍]|射手|[摩魔][羯蝎]|山羊|水瓶|[双雙][鱼魚])座?"
    "|aries|taurus|gemini|cancer|leo|virgo|libra|scorpio|sagittarius|capricorn|aquarius|pisces|[♈-♓]\ufe0f?"
)
STAR_SIGN = re.compile(rf"[ ,/|(]{{0,3}}(?:{_STAR_SIGNS})\)?")
_CAPTION = re.compile("生日|出生(?:日期|年份|年月)?[于於]?|生[于於]?(?:まれ)?|birthday|born(?: in| on)?")
_TIME_OF_DAY = re.compile(
    r"t?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt))?(?: ?[+-]\d\d:?\d\d)?"
)
_COMPACT = (
    re.compile(r"((?:19|20|00|99)\d\d)(0\d|1[0-2])([0-3]\d)(?:\.0+|0{6})?"),
    re.compile(r"([0-3]\d)([0-3]\d)((?:19|20)\d\d)"),
)
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_CHINESE_YEAR = re.compile("^[一二][〇零一二三四五六七八九]{3}(?:年.*)?$")
_UNITS = re.compile(r"[年月日号號년월일]|(?<=\d)(?:st|nd|rd|th)\b|\bof\b")
_MONTHS = parserinfo()
_MAX_DAY, _MAX_MONTH = 31, 12


class Birthday(NamedTuple):
    year: int | None
    is_new_year: bool = False
    """Whether it is the first of January."""


def parse_birthday(label: str) -> Birthday | None:
    """None if the lower-case `label` is no birthday, or has a year of two digits.

    The order of day and month doesn't matter, and Weibo writes 00 for either where it is hidden.
    """
    text = _TIME_OF_DAY.sub(" ", _CAPTION.sub(" ", STAR_SIGN.sub(" ", label))).strip(" :")
    if not text:
        return Birthday(None) if STAR_SIGN.search(label) else None
    if _CHINESE_YEAR.match(text):
        text = text[:4].translate(_CHINESE_DIGITS)
    if compact := _COMPACT[0].fullmatch(text) or _COMPACT[1].fullmatch(text):
        text = "-".join(compact.groups())
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d]+|[<>+~≤≥]", _UNITS.sub(" ", text))
    years = [int(number) for number in numbers if len(number) == 4]
    others = [int(number) for number in numbers if len(number) <= 2]
    if len(years) > 1 or len(years) + len(others) < len(numbers) or max(others, default=0) > _MAX_DAY:
        return None
    months = [month for word in words if (month := _MONTHS.month(word))]
    fields = others + months
    if len(fields) > 2 or (len(fields) == 2 and min(fields) > _MAX_MONTH):
        return None
    # Beside a day and a year, an unknown word is a month in another language.
    if len(words) > len(months) and not (years and others):
        return None
    if years:
        return Birthday(years[0], fields == [1, 1])
    return Birthday(None) if len(fields) == 2 and not re.search("[年년]", text) else None
