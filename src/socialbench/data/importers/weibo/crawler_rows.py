"""The rows of weibo-crawler's CSV, which often don't fit their header.

The tool writes a header once, and later versions append to the file. Versions also wrote cells that had no
heading: the full date from 2022 to 2024, and in 2025 the Live Photo, which stands before the date.
"""

import re

_FROM_PLACE = ["位置", "日期", "工具", "点赞数", "评论数", "转发数", "话题", "@用户"]
"""Every version has these cells, in this order."""
_MOST_LINKS = 4
_MOST_AFTER = 5
"""A model's analysis, the full date, whether and how often it was edited, and whether it is original."""
_DATE = re.compile(r"\d{1,4}[-/.年 ](?:\d\d?|[A-Za-z]{3})[-/.月 ]\d|\w{3} \w{3} \d\d \d\d:")
_FLAGS = {"True": True, "TRUE": True, "False": False, "FALSE": False}


def realign(header: list[str], row: list[str]) -> dict[str, str]:
    """A row's cells by heading. They are counted from its date, and those of a quoted post from its flag."""
    record = dict(zip(header, row, strict=False))
    place, text = header.index("位置") if "位置" in header else 0, header.index("正文")
    if "id" not in header or header[place : place + len(_FROM_PLACE)] != _FROM_PLACE:
        return record
    for position in range(text + 1, min(text + _MOST_LINKS + 2, len(row) - 1)):
        if _DATE.match(row[position + 1]):
            place = position
            break
    end = place + len(_FROM_PLACE)
    record.update(zip(_FROM_PLACE, row[place:end], strict=False))
    record["完整日期"] = next(filter(_DATE.match, row[end : end + 2]), "")
    flags = [position for position, cell in enumerate(row[end : end + _MOST_AFTER], end) if cell in _FLAGS]
    if not flags or header[flags[-1] : flags[-1] + 1] == ["是否原创"]:
        # From here on the header fits, though a user may have deleted some of its columns.
        return record
    quoted = [] if _FLAGS[row[flags[-1]]] else row[flags[-1] + 1 :]
    # The author's id and name come before the quoted post's own cells.
    its_text = 2 + text - header.index("id")
    cells = (quoted[0], quoted[1], quoted[its_text]) if 1 < its_text < len(quoted) else ("", "", "")
    record.update(zip(("源用户id", "源用户昵称", "源微博正文"), cells, strict=True))
    return record
