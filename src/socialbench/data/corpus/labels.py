"""Class labels, derived from a corpus's columns."""

import numpy as np
import pandas as pd

from socialbench.core.arrays import Texts
from socialbench.data.corpus.tables import Corpus

ATTRIBUTES = ("gender", "age", "region")
_MAX_AGE = 130


def attribute_labels(corpus: Corpus, attribute: str) -> Texts:
    """The class of each row of `users`, or "" where it has none."""
    if attribute != "age":
        return corpus.column("users", attribute)
    if corpus.has("users", "birth_year"):
        years = corpus.column("users", "birth_year")
        cohorts = [years < 1980, years < 1990, years >= 1990]
        return np.select(cohorts, ["to 1979", "1980s", "from 1990"], "").astype(object)
    return _age_classes(corpus)


def _age_classes(corpus: Corpus) -> Texts:
    written = corpus.column("users", "age")
    decimals = pd.Series(written, dtype="str").str.replace(",", ".")
    ages = pd.to_numeric(decimals, errors="coerce").to_numpy(float)
    given, numeric = written != "", ~np.isnan(ages)
    if len(set(written[numeric])) <= len(set(written[given & ~numeric])):
        return written
    # One "unknown" among numbers must not turn every age into a class of its own.
    invalid = np.flatnonzero(given & ~((ages >= 0) & (ages <= _MAX_AGE)))
    if len(invalid):
        cause = (
            f"age {written[invalid[0]]!r} is not an age in years like the others; leave it empty if unknown"
        )
        raise corpus.row_error("users", int(invalid[0]), cause)
    return np.select([ages < 30, ages >= 30], ["under 30", "30 or over"], "").astype(object)
