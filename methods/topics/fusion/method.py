from collections.abc import Callable
from itertools import pairwise

import numpy as np
from sklearn.utils import gen_batches

from socialbench.core.arrays import Bools, Floats
from socialbench.core.progress import track
from socialbench.problems.topics import Candidates, Knowledge, TopicMethod, TopicProblem

from ...parts.encoders.settings import PostEncoderSettings
from ...parts.post_encoder import SentenceEncoder
from ...parts.trees import TreeSettings, first_feature, fit_trees
from ..parts.calibration import platt_scaling
from .click_features import ClickFeatures, ItemFeatures

_CUTS = (0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 1.0)
_MOST_CANDIDATES = 1_000_000
_BATCH_SIZE = 20_000


class FusionSettings(PostEncoderSettings, TreeSettings):
    pass


class Fusion(TopicMethod):
    """Our own method: boosted trees on click rates in context, and on how close the item is to the user.

    A context is the user, a followed topic, or a recent, last or first click, or a pair of those. Closeness
    is by topics, by sentence vectors of titles, and by where clicks have led from the item. The trees learn
    on six stretches of the training log, each described by the clicks before it alone. It reads the latest
    million candidates of the log. If the trees can't be shown to help, it gives each item's click rate.
    """

    settings: FusionSettings

    def fit(self, problem: TopicProblem) -> None:
        if len(problem.impressions) > _MOST_CANDIDATES:
            latest = np.argsort(problem.impressions.moment, kind="stable")[-_MOST_CANDIDATES:]
            problem = problem.keeping(np.sort(latest))
        static, log = self._item_features(problem.knowledge), problem.impressions
        # Many impressions may share a date. Their numbers are shuffled, and break the ties.
        order = np.unique(log.moment, return_inverse=True)[1] * (log.impression.max() + 1) + log.impression
        features, answers = [], []
        for start, stop in track(list(pairwise(np.quantile(order, _CUTS))), "Holding out clicks"):
            if len(held := np.flatnonzero((order > start) & (order <= stop))):
                split = problem.hold_out(np.flatnonzero(order <= start), held)
                features.append(_in_batches(ClickFeatures(split.problem, static), split.queries))
                answers.append(split.answers)
        self._features = ClickFeatures(problem, static)
        trees = fit_trees(features, answers, self.settings, self.seed)
        self._probability = trees or _by_rate(features, answers, problem.clicked.mean())

    def score(self, queries: Candidates) -> Floats:
        return self._probability(_in_batches(self._features, queries))

    def _item_features(self, knowledge: Knowledge) -> ItemFeatures:
        texts = np.append(knowledge.titles, knowledge.names)
        vectors = SentenceEncoder(self.settings, texts)(texts)
        return ItemFeatures(knowledge, *np.split(vectors, [len(knowledge.titles)]))


def _by_rate(features: list[Floats], answers: list[Bools], overall: float) -> Callable[[Floats], Floats]:
    """The item's click rate, calibrated on the held-out rows."""
    if not answers:
        return first_feature
    calibrated = platt_scaling(first_feature(np.concatenate(features)), np.concatenate(answers), overall)
    return lambda rows: calibrated(first_feature(rows))


def _in_batches(features: ClickFeatures, queries: Candidates) -> Floats:
    rows = np.arange(len(queries))
    batches = gen_batches(len(rows), _BATCH_SIZE)
    return np.concatenate([features(queries.take(rows[batch])) for batch in batches])
