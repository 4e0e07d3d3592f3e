"""The labels that a corpus's columns stand for."""

import numpy as np
import pandas as pd

from socialbench.arrays import Texts
from socialbench.corpus.tables import Corpus
from socialbench.text.hashtags import find_hashtags

ATTRIBUTES = ("gender", "age", "region")
_OLDEST_AGE = 130


def attribute_labels(corpus: Corpus, attribute: str) -> Texts:
    """The class of each row of `users`, or "" where it has none."""
    if attribute != "age":
        return corpus.column("users", attribute)
    if corpus.has("users", "birth_year"):
        years = corpus.column("users", "birth_year")
        cohorts = [years < 1980, years < 1990, years >= 1990]
        return np.select(cohorts, ["to 1979", "1980s", "from 1990"], "").astype(object)
    return _age_classes(corpus)


def post_tags(corpus: Corpus) -> Texts:
    """Each post's tags as a tuple: the `tags` column, or else the hashtags in its text."""
    if corpus.has("posts", "tags"):
        return corpus.column("posts", "tags")
    return np.fromiter(map(find_hashtags, corpus.column("posts", "text")), object, corpus.rows("posts"))


def _age_classes(corpus: Corpus) -> Texts:
    written = corpus.column("users", "age")
    ages = pd.to_numeric(pd.Series(written, dtype="str").str.replace(",", "."), errors="coerce").to_numpy(
        float
    )
    given, numeric = written != "", ~np.isnan(ages)
    if len(set(written[numeric])) <= len(set(written[given & ~numeric])):
        return written
    # One "unknown" among numbers must not turn every age into a class of its own.
    odd = np.flatnonzero(given & ~((ages >= 0) & (ages <= _OLDEST_AGE)))
    if len(odd):
        cause = f"age {written[odd[0]]!r} is not an age in years like the others; leave it empty if unknown"
        raise corpus.row_error("users", int(odd[0]), cause)
    return np.select([ages < 30, ages >= 30], ["under 30", "30 or over"], "").astype(object)
