"""Replacing ids with shuffled numbers: files are often sorted by label, and ids given out by label."""

import numpy as np
import pandas as pd

from socialbench.core.arrays import Ints, Ragged, Texts, permutation
from socialbench.data.corpus import Corpus
from socialbench.data.corpus.schema import USER_ID_COLUMNS

_ORDER_SEED = 2
_USER_COLUMNS = (("users", "user_id"), *USER_ID_COLUMNS)


class Numbering:
    """Numbers from zero for a set of ids. They depend on that set alone, never on the order of a file."""

    def __init__(self, *columns: Texts) -> None:
        every = pd.unique(np.concatenate(columns))
        distinct = pd.Index(every[every != ""], dtype="str")
        self.first_places: Ints = distinct.argsort()[permutation(len(distinct), _ORDER_SEED)]
        """By number: the order in which the columns first name each id."""
        self._index = distinct[self.first_places]
        self.ids: Texts = self._index.to_numpy(object)

    def __len__(self) -> int:
        return len(self.ids)

    def __call__(self, ids: Texts) -> Ints:
        """The number of each id, or -1 for a blank or unknown one."""
        codes, distinct = pd.factorize(ids)
        return np.asarray(self._index.get_indexer(pd.Index(distinct, dtype="str")), np.int64)[codes]

    def lists(self, cells: Texts) -> Ragged:
        """The numbers of cells that each hold a tuple of ids."""
        return Ragged(self(flatten(cells)), np.cumsum([0, *map(len, cells)]))

    def spread(self, ids: Texts, values: Texts) -> Texts:
        """A table's text column, by number; "" for those that the table lacks."""
        spread = np.full(len(self), "", object)
        given = values != ""
        spread[self(ids[given])] = values[given]
        return spread


def flatten(cells: Texts) -> Texts:
    return np.array([value for cell in cells for value in cell], object)


def number_users(corpus: Corpus) -> Numbering:
    return Numbering(*(corpus.column(table, name) for table, name in _USER_COLUMNS))


def number_items(corpus: Corpus) -> Numbering:
    """Numbers the items of the posts."""
    return Numbering(corpus.column("posts", "item_id"))


def post_order(corpus: Corpus) -> tuple[Ints, Texts]:
    """The rows of `posts` in their shuffled order, and every row's id: its `post_id`, or else "row N"."""
    ids = corpus.column("posts", "post_id")
    missing = np.flatnonzero(ids == "")
    ids[missing] = [f"row {position + 1}" for position in missing]
    numbering = Numbering(ids)
    # Ids repeat only if one of the user's is spelt like a row, and looking millions up is slow.
    is_unique = len(numbering) == len(ids)
    return numbering.first_places if is_unique else np.argsort(numbering(ids), kind="stable"), ids
