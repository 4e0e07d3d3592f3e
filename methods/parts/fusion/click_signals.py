"""What a log of clicks, and the items themselves, say about a candidate. No other candidate is looked at."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, eye_array
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Ragged, Sparse, count_pairs, divide
from socialbench.problems.topics import Candidates, Knowledge, TopicProblem

from ..lists import columns_of, singly
from .vectors import exact, nearest, rarity_weighting

_RECENT = 10
_SMOOTHING = 5.0
_STEPS_AHEAD = 3


class Catalogue:
    """What is known without any click, so inner splits share it."""

    def __init__(self, knowledge: Knowledge, titles: Floats, names: Floats) -> None:
        """`titles` and `names` are the sentence vectors of items and of topics."""
        self.items, self.topics = len(titles), len(names) + 1
        # A spare topic, which nothing has, keeps the shapes sound where there is none.
        widen = eye_array(len(names), self.topics, format="csr")
        self.item_topics, self.followed = knowledge.item_topics @ widen, knowledge.followed @ widen
        of_items, of_users = (
            (own @ knowledge.lineage @ widen).sign() for own in (knowledge.item_topics, knowledge.followed)
        )
        self.item_lineage, self.user_lineage = map(rarity_weighting(of_items), (of_items, of_users))
        self.titles, self.names = exact(titles - titles.mean(axis=0)), widen.T @ names
        self.topic_centres = self.item_topics.T @ self.titles.astype(float)
        lists, numbers = columns_of(self.followed), dict[frozenset[int], int]()
        self.taste = np.array(
            [numbers.setdefault(frozenset(lists[user].tolist()), len(numbers)) for user in range(len(lists))]
        )
        """A number for each user, which those who follow the very same topics share."""


class ClickSignals:
    def __init__(self, problem: TopicProblem, catalogue: Catalogue) -> None:
        train, self._catalogue, clicked = problem.train, catalogue, problem.clicked.astype(float)
        self._overall = clicked.mean()
        self._shown, clicks = (np.bincount(train.item, own, catalogue.items) for own in (None, clicked))
        self._rate = (clicks + _SMOOTHING * self._overall) / (self._shown + _SMOOTHING)
        surprise = clicked - self._rate[train.item]
        self._tables = [_Table(keys, clicked, surprise) for keys in self._crosses(train)]
        step = normalize(
            count_pairs(
                _back(train, 1)[problem.clicked], train.item[problem.clicked], (catalogue.items,) * 2
            ),
            "l1",
        )
        self._ahead = [normalize(catalogue.item_topics, "l1")]
        for _ in range(_STEPS_AHEAD):
            self._ahead.append(nearest(csr_array(step @ self._ahead[-1]), 100))
        self._last_shown = np.zeros(catalogue.items)
        np.maximum.at(
            self._last_shown, train.item, np.argsort(np.argsort(problem.impressions.moment)) / len(train)
        )

    def __call__(self, queries: Candidates) -> Floats:
        """Candidates by features, of which the first is the item's click rate."""
        item = queries.item
        columns = [self._rate[item], self._shown[item], self._last_shown[item], *self._content(queries)]
        for table, keys in zip(self._tables, self._crosses(queries), strict=True):
            columns += table(keys)
        followed = self._catalogue.followed[queries.user]
        columns += [_dots(own[item], followed) for own in self._ahead]
        return np.column_stack(columns).astype(np.float32)

    def _crosses(self, shown: Candidates) -> Iterator[Ragged]:
        """For each kind of context, each candidate's keys. A key stands for the context with the item."""
        catalogue, item = self._catalogue, shown.item
        items, topics = catalogue.items + 1, columns_of(catalogue.item_topics)
        last, taste, first = _back(shown, 1), catalogue.taste[shown.user], _first(shown)
        followed = columns_of(catalogue.followed).take(shown.user)
        of_last = columns_of(_single(last, catalogue.items) @ catalogue.item_topics)
        wide = columns_of(catalogue.user_lineage).take(shown.user)
        plain = [last, _back(shown, 2), first, shown.user, taste, taste * items + last, taste * items + first]
        for context in (*map(singly, plain), _recent(shown), followed, wide, of_last):
            yield _crossed(context, singly(item), items)
        yield _crossed(_crossed(followed, singly(last + 1), items), singly(item), items)
        for context in (singly(shown.user), singly(last), followed, of_last):
            yield _crossed(context, topics.take(item), catalogue.topics)
        yield from map(singly, (last, shown.user))

    def _content(self, queries: Candidates) -> Iterator[Floats]:
        catalogue, item, histories = self._catalogue, queries.item, queries.histories
        lineage, titles = catalogue.item_lineage[item], catalogue.titles[item].astype(float)
        whole, followed = histories.counts(catalogue.items), catalogue.followed[queries.user]
        yield np.diff(histories.offsets)[queries.impression]
        yield whole[queries.impression, item]
        yield _dots(lineage, catalogue.user_lineage[queries.user])
        last = _single(_back(queries, 1), catalogue.items)
        for clicks, rows in (
            (whole, queries.impression),
            (last, slice(None)),
            (_single(_first(queries), catalogue.items), slice(None)),
        ):
            yield _dots(lineage, csr_array(normalize(clicks @ catalogue.item_lineage))[rows])
            yield (titles * normalize(clicks @ catalogue.titles.astype(float))[rows]).sum(axis=1)
        yield _dots(last @ catalogue.item_lineage, catalogue.user_lineage[queries.user])
        for topics in (catalogue.names, catalogue.topic_centres):
            wanted = normalize(followed @ topics)
            near = (titles * wanted).sum(axis=1)
            yield near
            yield near - ((last @ catalogue.titles) * wanted).sum(axis=1)


class _Table:
    """For each key: how often it was shown and clicked, and how far that is from the items' usual rates."""

    def __init__(self, keys: Ragged, clicked: Floats, surprise: Floats) -> None:
        known, key = np.unique(keys.values, return_inverse=True)
        # A last key of zero counts stands for all that are new.
        self._keys, rows = np.append(known, np.iinfo(np.int64).max), keys.owners
        self._sums = [np.bincount(key, own, len(self._keys)) for own in (None, clicked[rows], surprise[rows])]

    def __call__(self, keys: Ragged) -> list[Floats]:
        place, rows = np.searchsorted(self._keys, keys.values), keys.owners
        place[self._keys[place] != keys.values] = -1
        shown, clicks, surprise = (np.bincount(rows, own[place], len(keys)) for own in self._sums)
        return [shown, divide(clicks, shown, -1.0), surprise / (shown + _SMOOTHING)]


def _crossed(first: Ragged, second: Ragged, width: int) -> Ragged:
    """For each row, a number for each pair of its values."""
    repeated = second.take(first.owners)
    sizes = np.diff(first.offsets) * np.diff(second.offsets)
    return Ragged(first.values[repeated.owners] * width + repeated.values, np.append(0, sizes.cumsum()))


def _recent(shown: Candidates) -> Ragged:
    starts, stops = shown.histories.offsets[shown.impression], shown.histories.offsets[shown.impression + 1]
    return Ragged.from_slices(shown.histories.values, np.maximum(starts, stops - _RECENT), stops)


def _back(shown: Candidates, steps: int) -> Ints:
    """The item that was clicked so many steps ago, or -1."""
    offsets = shown.histories.offsets
    place = np.where(np.diff(offsets) >= steps, offsets[1:] - steps, -1)
    return np.asarray(np.append(shown.histories.values, -1)[place][shown.impression])


def _first(shown: Candidates) -> Ints:
    offsets = shown.histories.offsets
    return np.asarray(
        np.append(shown.histories.values, -1)[np.where(np.diff(offsets), offsets[:-1], -1)][shown.impression]
    )


def _single(items: Ints, width: int) -> Sparse:
    return count_pairs(np.arange(len(items)), items, (len(items), width))


def _dots(first: Sparse, second: Sparse) -> Floats:
    return np.asarray(first.multiply(second).sum(axis=1))
