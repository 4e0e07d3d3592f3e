"""Reading genders."""

from socialbench.data.corpus.cells.classes import read_label
from socialbench.data.corpus.cells.values import Column, Reader


def gender_reader(column: Column) -> Reader:
    return read_label
