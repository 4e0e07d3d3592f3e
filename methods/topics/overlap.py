import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from socialbench.core.arrays import Floats, Sparse
from socialbench.core.settings import Settings
from socialbench.problems.topics import Candidates, TopicMethod, TopicProblem

_BATCH_SIZE = 100_000


class OverlapSettings(Settings):
    ancestors: bool = True
    """Whether a topic brings all its ancestors with it."""


class Overlap(TopicMethod):
    """The cosine of the item's topics with those that the user follows, and with those of the items that
    the user has clicked. Logistic regression turns the two cosines into a probability.
    """

    settings: OverlapSettings

    def fit(self, problem: TopicProblem) -> None:
        knowledge = problem.knowledge

        def vectors(topics: Sparse) -> Sparse:
            topics = (topics @ knowledge.lineage).sign() if self.settings.ancestors else topics
            unit: Sparse = normalize(topics)
            return unit

        self._items, self._followed = vectors(knowledge.item_topics), vectors(knowledge.followed)
        self._model = LogisticRegression().fit(self._cosines(problem.train), problem.clicked)

    def score(self, queries: Candidates) -> Floats:
        return np.asarray(self._model.predict_proba(self._cosines(queries))[:, 1])

    def _cosines(self, candidates: Candidates) -> Floats:
        clicked = normalize(candidates.histories.counts(self._items.shape[0]) @ self._items)

        def cosines(rows: slice) -> Floats:
            item = self._items[candidates.item[rows]]
            profiles = self._followed[candidates.user[rows]], clicked[candidates.impression[rows]]
            return np.column_stack([item.multiply(profile).sum(axis=1) for profile in profiles])

        return np.concatenate([cosines(rows) for rows in gen_batches(len(candidates), _BATCH_SIZE)])
