"""Counting n-grams exactly, without making a string for any of them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from socialbench.arrays import Ints, Ragged, Sparse

from .compiled import kernel

_EMPTY = -1
_Int32s = NDArray[np.int32]


def count_ngrams(documents: Ragged, shortest: int, longest: int) -> Sparse:
    """Documents by n-grams. A negative symbol is a boundary, which no n-gram crosses."""
    counts, columns, offsets, width = _count(documents.values, documents.offsets, shortest, longest)
    if offsets[-1] < 2**31:
        offsets = offsets.astype(np.int32)
    return csr_array((counts, columns, offsets), shape=(len(documents), width))


@kernel
def _count(
    symbols: Ints, starts: Ints, shortest: int, longest: int
) -> tuple[NDArray[np.float32], _Int32s, Ints, int]:
    # An n-gram is the pair (number of its first n-1 symbols, last symbol), which fits one 64-bit key.
    # A table row holds a key and its number; `cell` is where that number's count last stood.
    table = np.full((2**10, 2), _EMPTY, np.int64)
    cell = np.full(len(table), -1, np.int64)
    most = len(symbols) * (longest - shortest + 1)
    counts, columns = np.empty(most, np.float32), np.empty(most, np.int32)
    offsets = np.zeros(len(starts), np.int64)
    width, filled = 0, 0
    for document in range(len(starts) - 1):
        own = symbols[starts[document] : starts[document + 1]]
        while 3 * (width + len(own) * longest) > 2 * len(table):
            table = _doubled(table)
            cell = np.full(len(table), -1, np.int64)
        prefix = np.zeros(len(own), np.int64)
        for length in range(1, longest + 1):
            for start in range(len(own) - length + 1):
                symbol = own[start + length - 1]
                if symbol < 0 or prefix[start] < 0:
                    prefix[start] = -1
                    continue
                key = prefix[start] << 32 | symbol
                slot = _slot(table, key)
                if table[slot, 0] == _EMPTY:
                    table[slot, 0], table[slot, 1] = key, width
                    width += 1
                number = table[slot, 1]
                prefix[start] = number + 1
                if length < shortest:
                    continue
                if cell[number] < offsets[document]:
                    cell[number], counts[filled], columns[filled] = filled, 0, number
                    filled += 1
                counts[cell[number]] += 1
        offsets[document + 1] = filled
    return counts[:filled], columns[:filled], offsets, width


@kernel
def _slot(table: Ints, key: int) -> int:
    """Where the key is, or belongs."""
    mask = len(table) - 1
    slot = ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 30) & mask
    while table[slot, 0] != key and table[slot, 0] != _EMPTY:
        slot = (slot + 1) & mask
    return slot


@kernel
def _doubled(table: Ints) -> Ints:
    larger = np.full((2 * len(table), 2), _EMPTY, np.int64)
    for row in range(len(table)):
        if table[row, 0] != _EMPTY:
            slot = _slot(larger, table[row, 0])
            larger[slot, 0], larger[slot, 1] = table[row, 0], table[row, 1]
    return larger
