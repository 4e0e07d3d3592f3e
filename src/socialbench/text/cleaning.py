"""A post as its author wrote it: without markup, invisible characters and the platform's own words."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialbench.text.boilerplate import MAYBE_BOILERPLATE, remove_boilerplate
from socialbench.text.invisible import MAYBE_INVISIBLE, visible
from socialbench.text.markup import MAYBE_MARKUP, strip_markup

__all__ = ["plain_texts", "visible"]

_STEPS = {
    "had markup or entities, now plain text": strip_markup,
    "had invisible characters, now removed": visible,
    "had a platform's boilerplate, now removed": remove_boilerplate,
}
_MAYBE_FAULTY = f"{MAYBE_MARKUP}|{MAYBE_INVISIBLE}|{MAYBE_BOILERPLATE}"
# One step can uncover work for another, as escaped markup does. Real posts need three rounds at most.
_MAX_ROUNDS = 8


def plain_texts(texts: pd.Series) -> tuple[pd.Series, dict[str, int]]:
    """The stripped, plain texts, and how many had each kind of fault. A second call changes nothing."""
    texts = texts.str.strip()
    rows = np.flatnonzero(pc.match_substring_regex(pa.array(texts), _MAYBE_FAULTY))
    if not len(rows):
        return texts, {}
    code, distinct = pd.factorize(texts.iloc[rows])
    counts: Counter[str] = Counter()
    plain = []
    for text, uses in zip(distinct.tolist(), np.bincount(code).tolist(), strict=True):
        cleaned, faults = _plain(text)
        plain.append(cleaned)
        counts.update(dict.fromkeys(faults, uses))
    if counts:
        texts.iloc[rows] = pd.Index(plain, dtype="str").take(code)
    return texts, {fault: counts[fault] for fault in _STEPS if counts[fault]}


def _plain(text: str) -> tuple[str, set[str]]:
    faults = set()
    for _ in range(_MAX_ROUNDS):
        start = text
        for fault, step in _STEPS.items():
            if (cleaned := step(text)) != text:
                text = cleaned.strip()
                faults.add(fault)
        if text == start:
            break
    return text, faults
