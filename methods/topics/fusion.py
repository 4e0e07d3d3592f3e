from collections.abc import Callable
from itertools import pairwise

import numpy as np
from sklearn.utils import gen_batches

from socialbench.arrays import Bools, Floats
from socialbench.problems.topics import Candidates, Knowledge, TopicMethod, TopicProblem
from socialbench.progress import track

from ..parts.clicks.calibration import platt_scaling
from ..parts.fusion.click_signals import Catalogue, ClickSignals
from ..parts.fusion.trees import TreeSettings, boosted, first_feature
from ..parts.post_encoder import PostEncoderSettings, Sentences

_CUTS = (0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 1.0)
_MOST_CANDIDATES = 1_000_000
_CANDIDATES_A_PASS = 20_000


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
        catalogue, log = self._catalogue(problem.knowledge), problem.impressions
        # Many impressions may share a date. Their numbers are shuffled, and break the ties.
        turns = np.unique(log.moment, return_inverse=True)[1] * (log.impression.max() + 1) + log.impression
        features, answers = [], []
        for start, stop in track(list(pairwise(np.quantile(turns, _CUTS))), "Holding out clicks"):
            if len(held := np.flatnonzero((turns > start) & (turns <= stop))):
                split = problem.hold_out(np.flatnonzero(turns <= start), held)
                features.append(_in_passes(ClickSignals(split.problem, catalogue), split.queries))
                answers.append(split.answers)
        self._signals = ClickSignals(problem, catalogue)
        trees = boosted(features, answers, self.settings, self.seed)
        self._probability = trees or _by_rate(features, answers, problem.clicked.mean())

    def score(self, queries: Candidates) -> Floats:
        return self._probability(_in_passes(self._signals, queries))

    def _catalogue(self, knowledge: Knowledge) -> Catalogue:
        texts = np.append(knowledge.titles, knowledge.names)
        vectors = Sentences(self.settings, texts)(texts)
        return Catalogue(knowledge, *np.split(vectors, [len(knowledge.titles)]))


def _by_rate(features: list[Floats], answers: list[Bools], overall: float) -> Callable[[Floats], Floats]:
    """The item's click rate, calibrated on the held-out rows."""
    if not answers:
        return first_feature
    calibrated = platt_scaling(first_feature(np.concatenate(features)), np.concatenate(answers), overall)
    return lambda rows: calibrated(first_feature(rows))


def _in_passes(signals: ClickSignals, queries: Candidates) -> Floats:
    rows = np.arange(len(queries))
    return np.concatenate(
        [signals(queries.take(rows[own])) for own in gen_batches(len(rows), _CANDIDATES_A_PASS)]
    )
