"""Class labels, derived from a corpus's columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from socialbench.core.arrays import Bools, Floats, Texts
from socialbench.data.corpus.cells.ages import BIRTH_YEARS, are_years
from socialbench.data.corpus.tables import Corpus

ATTRIBUTES = ("gender", "age", "region")
_COHORTS, _AGE_BANDS = (1980, 1990), (30,)
_RARE_USERS = 2
# A few rare classes beside the common ones, as genders have, don't make a column free text.
_MIN_RARE_CLASSES = 5
_EXAMPLES = 5


def attribute_labels(corpus: Corpus, attribute: str) -> Texts:
    """The class of each row of `users`, or "" where it has none."""
    if attribute != "age":
        return corpus.column("users", attribute)
    if uses_birth_years(corpus):
        return cohort_labels(corpus)
    return age_band_labels(corpus) if has_ages_in_years(corpus) else corpus.column("users", "age")


def has_label(corpus: Corpus, attribute: str) -> Bools:
    """Which rows of `users` state the attribute, whether or not they get a class."""
    is_filled = corpus.filled("users", attribute)
    return is_filled | has_birth_year(corpus) if attribute == "age" else is_filled


def has_birth_year(corpus: Corpus) -> Bools:
    return np.isin(corpus.column("users", "birth_year"), BIRTH_YEARS)


def has_ages_in_years(corpus: Corpus) -> bool:
    ages = set(corpus.column("users", "age")) - {""}
    return bool(ages) and are_years(ages)


def uses_birth_years(corpus: Corpus) -> bool:
    """Birth years come before ages, unless most users with either have only an age.

    The two can't be joined, since nothing says in which year an age was given.
    """
    return bool(2 * has_birth_year(corpus).sum() >= has_label(corpus, "age").sum())


def cohort_labels(corpus: Corpus, cuts: Sequence[int] = _COHORTS) -> Texts:
    """Each cut is the first year of a cohort."""
    inner = [f"{a}s" if a % 10 == 0 and b == a + 10 else _span(a, b) for a, b in pairwise(cuts)]
    years = np.where(has_birth_year(corpus), corpus.column("users", "birth_year"), np.nan)
    return _binned(years, cuts, [f"to {cuts[0] - 1}", *inner, f"from {cuts[-1]}"])


def age_band_labels(corpus: Corpus, cuts: Sequence[int] = _AGE_BANDS) -> Texts:
    """Each cut is the lowest age of a band."""
    ages = np.array([float(age or "nan") for age in corpus.column("users", "age")])
    inner = [_span(*cut) for cut in pairwise(cuts)]
    return _binned(ages, cuts, [f"under {cuts[0]}", *inner, f"{cuts[-1]} or over"])


def _span(first: int, following: int) -> str:
    # A bare number would be read back from a split's files as an age or a year.
    return f"{first} to {following - 1}" if following > first + 1 else f"{first} only"


def _binned(values: Floats, cuts: Sequence[int], names: list[str]) -> Texts:
    return np.where(np.isnan(values), "", np.array(names, object)[np.digitize(values, cuts)])


def unused_ages(corpus: Corpus, by_birth_year: bool) -> str:
    """What to tell the user where `age` and `birth_year` disagree on who has a label, or else ""."""
    years, either = has_birth_year(corpus), has_label(corpus, "age")
    only_age, only_year = (either & ~years).sum(), (either & ~corpus.filled("users", "age")).sum()
    if by_birth_year and only_age:
        option = " --protocol age_bands=30 uses age instead." * has_ages_in_years(corpus)
        return (
            f"Age groups come from birth_year, which leaves out {only_age:,} users with only an age.{option}"
        )
    if not by_birth_year and only_age and years.any():
        lost = f" That leaves out {only_year:,} users with only a birth_year." * bool(only_year)
        return (
            f"Age groups come from age, and {only_age:,} users have no birth_year.{lost} "
            "--protocol cohorts=1980,1990 uses birth_year instead."
        )
    return ""


def rare_classes(labels: Iterable[str]) -> str:
    """What is wrong with labels whose classes mostly have one or two users, as free text has, or else ""."""
    counts = Counter(filter(None, labels))
    rare = [name for name, users in counts.items() if users <= _RARE_USERS]
    if len(rare) < _MIN_RARE_CLASSES or 2 * len(rare) <= len(counts):
        return ""
    return f"{len(rare):,} of its {len(counts):,} classes have one or two users, such as {some_classes(rare)}"


def some_classes(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in sorted(set(names))[:_EXAMPLES])
