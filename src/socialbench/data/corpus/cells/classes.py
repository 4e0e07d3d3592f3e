"""Reading the names of classes."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Mapping

from socialbench.data.corpus.cells.missing import HIDING, is_missing, left_empty
from socialbench.data.corpus.cells.values import Changed, Column, Reader, value_of
from socialbench.text.cleaning import visible

SPLITS = ("train", "valid", "test")


def read_label(text: str) -> str | Changed[str]:
    label = " ".join(unicodedata.normalize("NFKC", visible(text)).lower().split())
    return left_empty(text, "") if is_missing(label) else label


def read_category(text: str) -> str | Changed[str]:
    """A label from a set in which NA may be real, as it is for North America or Namibia."""
    if text.lower() == "na":
        raise ValueError("may be a class or a missing value; spell the class out, or leave the cell empty")
    return text.lower() if text.lower() in HIDING else read_label(text)


def category_reader(column: Column) -> Reader:
    merged = merged_spellings(label_counts(column), lambda label: label.rstrip(".。"))

    def read(text: str) -> str | Changed[str]:
        label = read_category(text)
        return merged.get(value_of(label), label)

    return read


def label_counts(column: Column, read: Callable[[str], str | Changed[str]] = read_label) -> Counter[str]:
    """The number of rows with each label."""
    counts: Counter[str] = Counter()
    for cell, rows in zip(column.cells, column.counts, strict=True):
        counts[value_of(read(cell))] += rows
    del counts[""]
    return counts


def merged_spellings(
    counts: Mapping[str, int], meaning: Callable[[str], Hashable]
) -> dict[str, Changed[str]]:
    """For each label that shares its meaning with a commoner one, the commonest. Ties go by the alphabet."""
    commonest: dict[Hashable, str] = {}
    return {
        label: Changed(name, "spelt in another way, merged under the commonest spelling")
        for label in sorted(counts, key=lambda label: (-counts[label], label))
        if (name := commonest.setdefault(meaning(label), label)) != label
    }


def read_split(text: str) -> str | Changed[str]:
    split = read_label(text)
    if value_of(split) not in ("", *SPLITS):
        raise ValueError(f"is not one of {', '.join(SPLITS)}")
    return split
