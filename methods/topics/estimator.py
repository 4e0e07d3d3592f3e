from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Sparse
from socialbench.problems.topics import Candidates, TopicMethod, TopicProblem

from ..parts.estimators import Adapter, class_scores
from ..parts.lists import one_hot
from .parts.calibration import platt_scaling


class Estimator(Adapter, TopicMethod):
    """A user's classifier. It reads the item, its topics with their ancestors, the products of those with the
    topics that the user follows and has clicked, and each product's sum. Its scores are calibrated on the
    inner split, which costs a second fit.
    """

    def fit(self, problem: TopicProblem) -> None:
        knowledge = problem.knowledge
        self._items = _unit((knowledge.item_topics @ knowledge.lineage).sign())
        self._followed = _unit((knowledge.followed @ knowledge.lineage).sign())
        self._scores = self._fitted(problem)
        usable = (split for split in problem.inner_splits() if len(np.unique(split.problem.clicked)) == 2)
        if split := next(usable, None):
            scores, clicked = self._fitted(split.problem)(split.queries), split.answers
        else:
            scores, clicked = self._scores(problem.train), problem.clicked
        self._calibrated = platt_scaling(scores, clicked, problem.clicked.mean())

    def score(self, queries: Candidates) -> Floats:
        return self._calibrated(self._scores(queries))

    def _fitted(self, problem: TopicProblem) -> Callable[[Candidates], Floats]:
        train = self._inputs(problem.train)
        features = self.number_features(train)
        estimator = self.fresh().fit(features(train), problem.clicked.astype(int))
        return lambda queries: class_scores(estimator, features(self._inputs(queries)), 2)[:, 1]

    def _inputs(self, candidates: Candidates) -> Any:
        items = self._items.shape[0]
        topics, clicked = (
            self._items[candidates.item],
            _unit(candidates.histories.counts(items) @ self._items),
        )
        products = [topics * self._followed[candidates.user], topics * clicked[candidates.impression]]
        sums = csr_array(np.column_stack([product.sum(axis=1) for product in products]))
        return hstack([one_hot(candidates.item, items), topics, *products, sums], "csr")


def _unit(rows: Sparse) -> Sparse:
    return csr_array(normalize(rows)) if rows.shape[1] else rows
