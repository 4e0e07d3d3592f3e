"""The ids of Weibo and Twitter, which are whole numbers."""

import re
import unicodedata

from socialbench.data.corpus.cells.values import as_text

# pandas writes 7.0 in a column that has an empty cell. Past 15 digits, a spreadsheet has rounded the id too.
_FORMATTED = re.compile(r"(\d+)\.0|(\d{1,3}(?:[,. ]\d{3}){1,4})")
_MARKS = re.compile(r"\D")


def id_text(cell: object) -> str:
    """Without the format that a number is given on its way through a spreadsheet or a data frame."""
    text = cell.strip() if isinstance(cell, str) else "" if cell is None else as_text(cell)
    if text.isascii() and text.isdecimal():
        return text
    plain = unicodedata.normalize("NFKC", text)
    if number := _FORMATTED.fullmatch(plain):
        return number[1] or _MARKS.sub("", number[2])
    return plain if plain.isdecimal() else text
