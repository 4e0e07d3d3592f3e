"""Counting n-grams exactly, without making a string for any of them.

An n-gram is the pair (number of its first n-1 symbols, last symbol), which fits one 64-bit key. A hash
table's rows hold each key and its number. The large arrays are NumPy's, which asks for huge pages.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from socialbench.core.arrays import Ints, Ragged, Sparse, compact_csr

from ....parts.kernels.compiled import inlined, kernel
from ....parts.kernels.simd import prefetch

_EMPTY = -1
_LOOK_AHEAD = 12
_SYMBOLS_PER_BATCH = 20_000


def count_ngrams(documents: Ragged, shortest: int, longest: int) -> Sparse:
    """Documents by n-grams. A negative symbol is a boundary, which no n-gram crosses."""
    symbols, starts = documents.values, documents.offsets
    # Room for the worst case. Pages that are never written cost nothing.
    capacity = len(symbols) * (longest - shortest + 1)
    counts, columns = np.empty(capacity, np.float32), np.empty(capacity, np.int32)
    offsets = np.zeros(len(starts), np.int64)
    table, cells, width = np.full((2, 2), _EMPTY), np.zeros(0, np.int64), 0
    cuts = np.searchsorted(starts, range(0, len(symbols), _SYMBOLS_PER_BATCH))
    for first, stop in pairwise(np.union1d(cuts, [0, len(documents)])):
        needed = int(width + (starts[stop] - starts[first]) * longest)
        if 3 * needed > 2 * len(table):
            smaller, table = table, np.full((1 << (3 * needed // 2).bit_length(), 2), _EMPTY)
            cells = np.zeros(len(table), np.int64)
            _rehash(smaller, table)
        matrix = counts, columns, offsets[first : stop + 1]
        width = _count(symbols, starts[first : stop + 1], shortest, longest, table, cells, width, *matrix)
    return compact_csr(counts, columns, offsets, (len(documents), width))


@kernel
def _count(
    symbols: Ints, starts: Ints, shortest: int, longest: int, table: Ints, cells: Ints, width: int,
    counts: NDArray[np.float32], columns: NDArray[np.int32], offsets: Ints,
) -> int:  # fmt: skip
    """Returns the new width. `cells` holds each n-gram's latest index in `counts`, plus one."""
    filled = offsets[0]
    for document in range(len(starts) - 1):
        sequence = symbols[starts[document] : starts[document + 1]]
        # For each start, one more than the number of the n-gram so far; -1 past a boundary.
        prefix = np.zeros(len(sequence), np.int64)
        for length in range(1, longest + 1):
            last = sequence[length - 1 :]
            for start in range(len(last)):
                ahead = min(start + _LOOK_AHEAD, len(last) - 1)
                prefetch(table, _hash(prefix[ahead] << 32 | last[ahead], len(table)), 0)
                if last[start] < 0 or prefix[start] < 0:
                    prefix[start] = -1
                    continue
                key = prefix[start] << 32 | last[start]
                slot = _slot(table, key)
                if table[slot, 0] == _EMPTY:
                    table[slot, 0], table[slot, 1] = key, width
                    width += 1
                prefix[start] = table[slot, 1] + 1
            for start in range(len(last) if length >= shortest else 0):
                number = prefix[start] - 1
                if number >= 0:
                    if cells[number] <= offsets[document]:
                        counts[filled], columns[filled] = 0, number
                        filled += 1
                        cells[number] = filled
                    counts[cells[number] - 1] += 1
        offsets[document + 1] = filled
    return width


@inlined
def _hash(key: int, size: int) -> int:
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 30) & (size - 1)


@inlined
def _slot(table: Ints, key: int) -> int:
    """The key's slot, or the empty one where it belongs, by linear probing."""
    slot = _hash(key, len(table))
    while table[slot, 0] != key and table[slot, 0] != _EMPTY:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _rehash(smaller: Ints, larger: Ints) -> None:
    for row in range(len(smaller)):
        if smaller[row, 0] != _EMPTY:
            slot = _slot(larger, smaller[row, 0])
            larger[slot, 0], larger[slot, 1] = smaller[row, 0], smaller[row, 1]
