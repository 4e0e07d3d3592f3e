"""A candidate's features, from the click log and from the items. No other candidate is looked at."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, eye_array
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Ints, Ragged, Sparse, count_pairs, divide
from socialbench.problems.topics import Candidates, Knowledge, TopicProblem

from ...parts.kernels.top_k import keep_top_k
from ...parts.lists import one_hot
from ...parts.tfidf import fit_tfidf
from ...parts.trees import quantised
from ..parts.lists import singletons

_RECENT = 10
_SMOOTHING = 5.0
_STEPS_AHEAD = 3


class ItemFeatures:
    """The features that need no click, so inner splits share them."""

    def __init__(self, knowledge: Knowledge, titles: Floats, names: Floats) -> None:
        """`titles` and `names` are the sentence vectors of items and of topics."""
        self.items, self.topics = len(titles), len(names) + 1
        # A spare topic, which nothing has, keeps the shapes sound where there is none.
        widen = eye_array(len(names), self.topics, format="csr")
        self.item_topics, self.followed = knowledge.item_topics @ widen, knowledge.followed @ widen
        of_items = (knowledge.item_topics @ knowledge.lineage @ widen).sign()
        of_users = (knowledge.followed @ knowledge.lineage @ widen).sign()
        self.item_lineage, self.user_lineage = map(fit_tfidf(of_items), (of_items, of_users))
        self.titles, self.names = quantised(titles - titles.mean(axis=0)), widen.T @ names
        self.topic_centres = self.item_topics.T @ self.titles.astype(float)
        lists, numbers = Ragged.from_csr(self.followed), dict[frozenset[int], int]()
        self.cohort = np.array(
            [numbers.setdefault(frozenset(lists[user].tolist()), len(numbers)) for user in range(len(lists))]
        )
        """A number for each user, which users who follow the same topics share."""


class ClickFeatures:
    def __init__(self, problem: TopicProblem, static: ItemFeatures) -> None:
        train, self._static, clicked = problem.train, static, problem.clicked.astype(float)
        self._overall = clicked.mean()
        self._views, clicks = (np.bincount(train.item, weights, static.items) for weights in (None, clicked))
        self._rate = (clicks + _SMOOTHING * self._overall) / (self._views + _SMOOTHING)
        residual = clicked - self._rate[train.item]
        self._tables = [_KeyCounts(keys, clicked, residual) for keys in self._crosses(train)]
        previous, item = _clicked_ago(train, 1)[problem.clicked], train.item[problem.clicked]
        step = normalize(count_pairs(previous, item, (static.items, static.items)), "l1")
        self._ahead = [normalize(static.item_topics, "l1")]
        for _ in range(_STEPS_AHEAD):
            self._ahead.append(keep_top_k(csr_array(step @ self._ahead[-1]), 100))
        self._last_view = np.zeros(static.items)
        recency = np.argsort(np.argsort(problem.impressions.moment)) / len(train)
        np.maximum.at(self._last_view, train.item, recency)

    def __call__(self, queries: Candidates) -> Floats:
        """Candidates by features, of which the first is the item's click rate."""
        item = queries.item
        columns = [self._rate[item], self._views[item], self._last_view[item], *self._similarities(queries)]
        for table, keys in zip(self._tables, self._crosses(queries), strict=True):
            columns += table(keys)
        followed = self._static.followed[queries.user]
        columns += [_dots(topics[item], followed) for topics in self._ahead]
        return np.column_stack(columns).astype(np.float32)

    def _crosses(self, queries: Candidates) -> Iterator[Ragged]:
        """The keys of each feature cross, such as the user by the item, for each candidate."""
        static, item = self._static, queries.item
        items, topics = static.items + 1, Ragged.from_csr(static.item_topics)
        last, cohort, first = _clicked_ago(queries, 1), static.cohort[queries.user], _first_click(queries)
        followed = Ragged.from_csr(static.followed).take(queries.user)
        of_last = Ragged.from_csr(one_hot(last, static.items) @ static.item_topics)
        wide = Ragged.from_csr(static.user_lineage).take(queries.user)
        pairs = [cohort * items + last, cohort * items + first]
        plain = [last, _clicked_ago(queries, 2), first, queries.user, cohort, *pairs]
        for context in (*map(singletons, plain), _recent(queries), followed, wide, of_last):
            yield _crossed(context, singletons(item), items)
        yield _crossed(_crossed(followed, singletons(last + 1), items), singletons(item), items)
        for context in (singletons(queries.user), singletons(last), followed, of_last):
            yield _crossed(context, topics.take(item), static.topics)
        yield from map(singletons, (last, queries.user))

    def _similarities(self, queries: Candidates) -> Iterator[Floats]:
        static, item, histories = self._static, queries.item, queries.histories
        lineage, titles = static.item_lineage[item], static.titles[item].astype(float)
        whole, followed = histories.counts(static.items), static.followed[queries.user]
        yield np.diff(histories.offsets)[queries.impression]
        yield whole[queries.impression, item]
        yield _dots(lineage, static.user_lineage[queries.user])
        last = one_hot(_clicked_ago(queries, 1), static.items)
        first = one_hot(_first_click(queries), static.items)
        for clicks, rows in ((whole, queries.impression), (last, slice(None)), (first, slice(None))):
            yield _dots(lineage, csr_array(normalize(clicks @ static.item_lineage))[rows])
            yield (titles * normalize(clicks @ static.titles.astype(float))[rows]).sum(axis=1)
        yield _dots(last @ static.item_lineage, static.user_lineage[queries.user])
        for topics in (static.names, static.topic_centres):
            wanted = normalize(followed @ topics)
            near = (titles * wanted).sum(axis=1)
            yield near
            yield near - ((last @ static.titles) * wanted).sum(axis=1)


class _KeyCounts:
    """Each key's views and clicks, and the clicks' residual over the items' usual rates."""

    def __init__(self, keys: Ragged, clicked: Floats, residual: Floats) -> None:
        known, key = np.unique(keys.values, return_inverse=True)
        # A last key of zero counts stands for all that are new.
        self._keys, rows = np.append(known, np.iinfo(np.int64).max), keys.owners
        self._sums = [np.bincount(key, w, len(self._keys)) for w in (None, clicked[rows], residual[rows])]

    def __call__(self, keys: Ragged) -> list[Floats]:
        place, rows = np.searchsorted(self._keys, keys.values), keys.owners
        place[self._keys[place] != keys.values] = -1
        views, clicks, residual = (np.bincount(rows, sums[place], len(keys)) for sums in self._sums)
        return [views, divide(clicks, views, -1.0), residual / (views + _SMOOTHING)]


def _crossed(first: Ragged, second: Ragged, width: int) -> Ragged:
    """For each row, a number for each pair of its values."""
    repeated = second.take(first.owners)
    sizes = np.diff(first.offsets) * np.diff(second.offsets)
    return Ragged(first.values[repeated.owners] * width + repeated.values, np.append(0, sizes.cumsum()))


def _recent(queries: Candidates) -> Ragged:
    stops = queries.histories.offsets[queries.impression + 1]
    starts = np.maximum(queries.histories.offsets[queries.impression], stops - _RECENT)
    return Ragged.from_slices(queries.histories.values, starts, stops)


def _clicked_ago(queries: Candidates, steps: int) -> Ints:
    """The item that was clicked so many steps ago, or -1."""
    offsets = queries.histories.offsets
    place = np.where(np.diff(offsets) >= steps, offsets[1:] - steps, -1)
    return np.asarray(np.append(queries.histories.values, -1)[place][queries.impression])


def _first_click(queries: Candidates) -> Ints:
    offsets = queries.histories.offsets
    place = np.where(np.diff(offsets), offsets[:-1], -1)
    return np.asarray(np.append(queries.histories.values, -1)[place][queries.impression])


def _dots(first: Sparse, second: Sparse) -> Floats:
    return np.asarray(first.multiply(second).sum(axis=1))
