"""Reading the names of classes."""

import unicodedata

from socialbench.data.corpus.cells.missing import is_missing, left_empty
from socialbench.data.corpus.cells.values import Changed, value_of
from socialbench.text.cleaning import visible

SPLITS = ("train", "valid", "test")


def read_label(text: str) -> str | Changed[str]:
    label = " ".join(unicodedata.normalize("NFKC", visible(text)).lower().split())
    return left_empty(text, "") if is_missing(label) else label


def read_category(text: str) -> str | Changed[str]:
    """A label from a set in which NA may be real, as it is for North America or Namibia."""
    if text.lower() == "na":
        raise ValueError("may be a class or a missing value; spell the class out, or leave the cell empty")
    return read_label(text)


def read_split(text: str) -> str | Changed[str]:
    split = read_label(text)
    if value_of(split) not in ("", *SPLITS):
        raise ValueError(f"is not one of {', '.join(SPLITS)}")
    return split
