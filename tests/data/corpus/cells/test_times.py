from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from socialbench import InputError, import_corpus, read_corpus
from socialbench.data.corpus.options import parse_crawled
from support.columns import read_cells
from support.files import write_files


def times(written, **options):
    seconds = read_cells("posts", "time", written, **options)
    return [
        "" if np.isnan(second) else f"{pd.Timestamp(second, unit='s'):%Y-%m-%d %H:%M}" for second in seconds
    ]


@pytest.mark.parametrize(
    "written",
    [
        "1711377000", "2024-03-25T14:30:00Z", "2024-03-25 22:30+08:00", "25/03/2024 14:30",
        "3/25/2024 2:30 PM", "25.03.2024 14:30", "2024/3/25 14:30", "Mon Mar 25 22:30:00 +0800 2024",
        "2024年3月25日 14:30", "20240325143000", "202403251430", "2024-03-25 22:30 GMT+8", "3/25/24 14:30",
        pd.Timestamp("2024-03-25 14:30"), 1711377000.0, "1711377000123", 1711377000123456,
        "1711377000123456789", "24年3月25日 14时30分", "2024/3/25 下午2:30", "编辑于 2024-03-25 14:30",
        "2024年03月25日 14:30 来自iPhone客户端", "2024年3月25日 星期一 14:30",
        "Mon, 25/03/2024 14:30", "2:30 PM · Mar 25, 2024", "2:30 PM - 25 Mar 2024", "2024-03-25 14:30 广东",
    ],
)  # fmt: skip
def test_spellings_of_one_time(written):
    assert times([written]) == ["2024-03-25 14:30"]


@pytest.mark.parametrize(
    ("written", "options", "days"),
    [
        (["02/01/1970", "13/01/1970"], {}, ["1970-01-02", "1970-01-13"]),
        (["23-6-2", "23-12-11"], {}, ["2023-06-02", "2023-12-11"]),
        (["98-06-02", "01/02/03"], {}, ["1998-06-02", "2001-02-03"]),
        (["01/02/03"], {"date_order": "dmy"}, ["2003-02-01"]),
        (["01/02/2003", "2003-04-05"], {"date_order": "mdy"}, ["2003-01-02", "2003-04-05"]),
        (["0000-00-00 00:00:00", "未知", "NaT"], {}, ["", "", ""]),
        (["0", "-1", "1970-01-01 00:00:00", "1711377000"], {}, ["", "", "", "2024-03-25"]),
        (["0", "86400", "1711377000"], {}, ["1970-01-01", "1970-01-02", "2024-03-25"]),
        (["1970-01-01", "1970-01-02"], {}, ["1970-01-01", "1970-01-02"]),
    ],
)
def test_the_column_or_an_option_settles_the_order(written, options, days):
    assert [time[:10] for time in times(written, **options)] == days


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["01/02/2024"], "day and month.*--date-order"),
        (["10:00 01/02/2024"], "day and month.*--date-order"),
        (["10:00 23-06-02"], "two-digit year.*--date-order"),
        (["Fri 23 06 02"], "two-digit year.*--date-order"),
        ([pd.Timedelta(days=1)], "not a date"),
        (["16-03-25"], "two-digit year.*--date-order"),
        (["25/03/2024", "03/26/2024"], "day and month"),
        (["1/2/3"], "not a date"),
        (["230602", "240105"], "a date or Unix seconds"),
        (["2023060210"], "a date or Unix seconds"),
        (["45376.6"], "day number"),
        (["March 2024"], "lacks"),
        (["2024-03-25 14:30 CST"], "not a date"),
        (["4912345678901234"], "too large"),
    ],
)
def test_an_ambiguous_time_is_refused(written, message):
    with pytest.raises(InputError, match=f"row \\d: time .*{message}"):
        times(written)


RELATIVE = {
    "刚刚": "2024-01-10 12:00", "5分钟前": "2024-01-10 11:55", "3h": "2024-01-10 09:00",
    "an hour ago": "2024-01-10 11:00", "2 days ago": "2024-01-08 12:00", "1个月前": "2023-12-10 12:00",
    "今天07:45": "2024-01-10 07:45", "昨天 22:10": "2024-01-09 22:10", "前天 下午3:05": "2024-01-08 15:05",
    "Yesterday at 9:15 PM": "2024-01-09 21:15", "周一 08:00": "2024-01-08 08:00", "07:45": "2024-01-10 07:45",
    "01-02": "2024-01-02 00:00", "08-02 19:30": "2023-08-02 19:30", "02月29日 10:00": "2020-02-29 10:00",
    "Dec 25": "2023-12-25 00:00", "12-31 浙江": "2023-12-31 00:00", "3天前 广东": "2024-01-07 12:00",
    "两小时前": "2024-01-10 10:00", "半小时前": "2024-01-10 11:30", "about 2 hours ago": "2024-01-10 10:00",
}  # fmt: skip


def test_relative_times_are_empty_unless_the_crawl_is_dated(caplog):
    assert set(times(list(RELATIVE))) == {""}
    assert f"{len(RELATIVE)} naming no day or year, left empty; --crawled" in caplog.text
    assert times(list(RELATIVE), crawled=parse_crawled("2024-01-10T12:00")) == list(RELATIVE.values())


def test_a_time_zone_moves_only_the_times_that_state_none():
    written = ["2024-07-01 12:00", "2024-01-01 12:00", "2024-01-01 12:00Z", "1704110400", "today 12:00"]
    options = {"time_zone": ZoneInfo("Europe/Paris"), "crawled": parse_crawled("2024-01-01T23:30Z")}
    assert times(written, **options) == [
        "2024-07-01 10:00", "2024-01-01 11:00", "2024-01-01 12:00", "2024-01-01 12:00", "2024-01-02 11:00",
    ]  # fmt: skip


def test_the_options_reach_an_import(bench):
    write_files(".", {"p.csv": "text,time\na,昨天 08:00\nb,01/02/03 08:00\n"})
    options = "--time-zone", "+08:00", "--crawled", "2024-03-02", "--date-order", "dmy"
    assert bench("data", "import", "p.csv", "--output", "out", *options).code == 0
    assert times(read_corpus("out").column("posts", "time")) == ["2024-03-01 00:00", "2003-02-01 00:00"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_zone": "Mars/Olympus"}, "Asia/Shanghai"),
        ({"time_zone": "../x"}, "Asia/Shanghai"),
        ({"crawled": "yesterday"}, "2024-03-25"),
        ({"date_order": "ydm"}, "dmy, mdy, ymd"),
        ({"format": "mind", "crawled": "2024-01-01"}, "--crawled does not apply"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        import_corpus(".", "out", **options)
