"""Reading ages and years of birth."""

from socialbench.data.corpus.cells.classes import read_label
from socialbench.data.corpus.cells.numbers import read_count
from socialbench.data.corpus.cells.values import Column, Reader, value_of


def age_reader(column: Column) -> Reader:
    return read_label


def birth_year_reader(column: Column) -> Reader:
    return _read_year


def _read_year(text: str) -> object:
    year = read_count(text)
    if value_of(year) < 1000 or value_of(year) > 9999:
        raise ValueError("is not a year of four digits; leave the cell empty where it is unknown")
    return year
