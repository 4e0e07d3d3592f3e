"""Replacing ids with shuffled numbers: files are often sorted by label, and ids given out by label."""

from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialbench.core.arrays import Ints, Ragged, Texts, permutation
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.schema import USER_ID_COLUMNS
from socialbench.text.chunks import as_arrow

_ORDER_SEED = 2
_USER_COLUMNS = (("users", "user_id"), *USER_ID_COLUMNS)


class Numbering:
    """Numbers from zero for a set of ids. They depend on that set alone, never on the order of a file."""

    def __init__(self, *columns: Any) -> None:
        """Each column is an array of ids, NumPy's or Arrow's."""
        every = pa.chunked_array(list(map(as_arrow, columns))).unique()
        every = every.filter(pc.not_equal(every, ""))
        self.first_places: Ints = _shuffled(every)
        """By number: the order in which the columns first name each id."""
        self._ids = every.take(self.first_places)
        self.ids: Texts = np.asarray(self._ids, object)

    def __len__(self) -> int:
        return len(self.ids)

    def __call__(self, ids: Any) -> Ints:
        """The number of each id, or -1 for a blank or unknown one."""
        return np.array(pc.index_in(as_arrow(ids), self._ids).fill_null(-1), np.int64)

    def lists(self, cells: Texts) -> Ragged:
        """The numbers of cells that each hold a tuple of ids."""
        return Ragged(self(flatten(cells)), np.cumsum([0, *map(len, cells)]))

    def spread(self, ids: Texts, values: Texts) -> Texts:
        """A table's text column, by number; "" for those that the table lacks."""
        spread = np.full(len(self), "", object)
        given = values != ""
        spread[self(ids[given])] = values[given]
        return spread


def _shuffled(ids: Any) -> Ints:
    return np.asarray(pc.sort_indices(ids), np.int64)[permutation(len(ids), _ORDER_SEED)]


def flatten(cells: Texts) -> Texts:
    return np.fromiter(chain.from_iterable(cells), object)


def number_users(corpus: Corpus) -> Numbering:
    return Numbering(*(corpus.texts(table, name) for table, name in _USER_COLUMNS))


def number_items(corpus: Corpus) -> Numbering:
    """Numbers the items of the posts."""
    return Numbering(corpus.texts("posts", "item_id"))


def post_order(corpus: Corpus) -> tuple[Ints, Texts]:
    """The rows of `posts` in their shuffled order, and every row's id: its `post_id`, or else "row N"."""
    ids, is_missing = corpus.texts("posts", "post_id"), ~corpus.filled("posts", "post_id")
    positions = pa.array(np.flatnonzero(is_missing) + 1).cast(ids.type)
    ids = pc.replace_with_mask(ids, is_missing, pc.binary_replace_slice(positions, 0, 0, "row "))
    # Ids repeat only if one of the user's is spelt like a row.
    may_repeat = is_missing.any() and not is_missing.all()
    return np.argsort(Numbering(ids)(ids), kind="stable") if may_repeat else _shuffled(ids), np.asarray(
        ids, object
    )
