"""The ids of Weibo and Twitter, which are whole numbers."""

import re

from socialbench.data.corpus.cells.values import as_text

_WITH_POINT = re.compile(r"(\d+)\.0")


def id_text(cell: object) -> str:
    """pandas writes 7 as 7.0 in a column that has an empty cell."""
    text = cell.strip() if isinstance(cell, str) else "" if cell is None else as_text(cell)
    return whole[1] if (whole := _WITH_POINT.fullmatch(text)) else text
