"""Noticing that a column of lists has another separator than |. It is then refused, and never guessed."""

import re
from collections import Counter
from collections.abc import Mapping

_PUNCTUATION = ",;，；、\n\t"
# Marks and brackets show by themselves where a value ends.
_SELF_DELIMITED = re.compile(r"""[#＃\[{]|(?:c|list)?\(u?['"]""")
_LEAST_SHARE = 1 / 5


def suspected_separator(written: Mapping[str, int]) -> str | None:
    """`written` has the number of rows of each cell that is filled."""
    if any("|" in text for text in written):
        return None
    plain = {text: rows for text, rows in written.items() if not _SELF_DELIMITED.match(text)}
    uses = {mark: sum(mark in text for text in plain) for mark in _PUNCTUATION}
    if sum(uses.values()) > len(written) * _LEAST_SHARE:
        return max(uses, key=uses.__getitem__)
    return " " if _spaced_lists(plain) > sum(written.values()) * _LEAST_SHARE else None


def _spaced_lists(written: Mapping[str, int]) -> int:
    """The rows whose words are seldom together, where those of a name such as "new york" mostly are."""
    words = {text: set(text.lower().split()) for text in written}
    rows_with = Counter[str]()
    for text, rows in written.items():
        rows_with.update(dict.fromkeys(words[text], rows))
    return sum(
        rows
        for text, rows in written.items()
        if len(words[text]) > 1 and min(rows_with[word] for word in words[text]) > 2 * rows
    )
