"""Times as a page shows them, such as 5分钟前, 昨天 22:10, 08-02 or 3h. They count back from the crawl."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser
from dateutil.relativedelta import relativedelta

_UNITS = {
    "秒 秒钟 秒鐘 s sec secs second seconds": relativedelta(seconds=1),
    "分 分钟 分鐘 m min mins minute minutes": relativedelta(minutes=1),
    "小时 小時 个小时 個小時 時間 h hr hrs hour hours": relativedelta(hours=1),
    "天 日 d day days": relativedelta(days=1),
    "周 週 星期 个星期 個星期 w wk week weeks": relativedelta(weeks=1),
    "月 个月 個月 mo month months": relativedelta(months=1),
    "年 y yr yrs year years": relativedelta(years=1),
}
_LENGTH_OF = {spelling: length for spellings, length in _UNITS.items() for spelling in spellings.split()}
_AMOUNTS = {"a ": 1, "an ": 1, "两": 2, "兩": 2} | {
    name: n for n, name in enumerate("一二三四五六七八九十", 1)
}
_DAYS_AGO = {
    "刚刚": 0, "剛剛": 0, "刚才": 0, "now": 0, "just now": 0, "今天": 0, "今日": 0, "today": 0,
    "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2,
}  # fmt: skip
_WEEKDAYS = {name: number for number, name in enumerate("一二三四五六日")} | {"天": 6}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?"
_RELATIVE = re.compile(
    rf"(?:(?:about )?(?P<amount>\d{{1,3}}|{'|'.join(_AMOUNTS)}) ?(?P<unit>{'|'.join(_LENGTH_OF)})"
    r"(?:以?前|\.? ago|(?<=[a-z])$)"
    rf"|(?P<named>{'|'.join(_DAYS_AGO)})"
    rf"|(?:星期|[周週])(?P<weekday>[{''.join(_WEEKDAYS)}])"
    rf"|(?P<day>\d{{1,2}}[-/]\d{{1,2}}|\d{{1,2}}月\d{{1,2}}[日号號]|{_MONTH} \d{{1,2}}|\d{{1,2}} {_MONTH})"
    rf"|(?={_CLOCK}))"
    # Xiaohongshu adds the writer's province.
    rf"(?:(?<!\d),? ?|,? )??(?:at )?(?P<clock>{_CLOCK})?(?: [\u4e00-\u9fff]{{2,8}})?",
    re.IGNORECASE,
)
_CHINESE_CLOCK = re.compile(r"(\d{1,2})[时時点點](\d{1,2})分(?:(\d{1,2})秒)?")
_HALF_DAY = re.compile(r"(?:(上午|早上|凌晨)|下午|晚上) ?(\d{1,2}:\d\d(?::\d\d)?)")
# The 29th of February may lie this far back.
_MOST_YEARS_BACK = 8


def with_colons(text: str) -> str:
    """Spells a time of day such as 下午2时30分 as 2:30 PM."""
    if text.isascii():
        return text
    text = re.sub("^半[个個]?小[时時]", "30分钟", text)
    text = _CHINESE_CLOCK.sub(lambda clock: ":".join(f"{part:0>2}" for part in clock.groups("0")), text)
    text = _HALF_DAY.sub(lambda clock: f" {clock[2]} {'AM' if clock[1] else 'PM'}", text.replace("：", ":"))
    return " ".join(text.split())


def is_relative(text: str) -> bool:
    return bool(_RELATIVE.fullmatch(text))


def resolve(text: str, crawled: datetime, day_first: bool) -> datetime:
    """The moment that a text which `is_relative` named when it was crawled."""
    match = _RELATIVE.fullmatch(text)
    assert match
    if match["unit"]:
        amount = _AMOUNTS.get(match["amount"].lower()) or int(match["amount"])
        moment = crawled - _LENGTH_OF[match["unit"].lower()] * amount
    elif match["day"]:
        moment = _last_day(match["day"], crawled, day_first)
    elif match["weekday"]:
        moment = crawled - relativedelta(days=(crawled.weekday() - _WEEKDAYS[match["weekday"]]) % 7 or 7)
    else:
        moment = crawled - relativedelta(days=_DAYS_AGO[(match["named"] or "today").lower()])
    try:
        return (
            datetime.combine(moment, parser.parse(match["clock"]).time(), moment.tzinfo)
            if match["clock"]
            else moment
        )
    except ValueError:
        raise ValueError("has no such time of day") from None


def _last_day(written: str, crawled: datetime, day_first: bool) -> datetime:
    """The last day with that month and day, up to the crawl's."""
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    for year in range(crawled.year, crawled.year - _MOST_YEARS_BACK - 1, -1):
        with suppress(ValueError):
            if len(numbers) == 1:
                day = parser.parse(f"{written} {year}")
            else:
                month, number = reversed(numbers) if day_first and written.isascii() else numbers
                day = datetime(year, month, number)
            if day.date() <= crawled.date():
                return day.replace(tzinfo=crawled.tzinfo)
    raise ValueError("is not a month and a day; if the day comes first, add --date-order dmy")
