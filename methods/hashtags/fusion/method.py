from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import softmax

from socialbench.core.arrays import Bools, Floats, Sparse, is_among, permutation
from socialbench.core.progress import track
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem, UserTagProblem
from socialbench.problems.posts import Posts
from socialbench.problems.splits import Split

from ...parts.encoders.settings import FusionEncoderSettings
from ...parts.trees import TreeSettings, first_feature, fit_trees
from ..folkrank import FolkRank, FolkRankSettings
from ..parts.kernels.products import cells
from ..parts.tag_counts import fallback
from ..pitf import Pitf, PitfSettings
from .post_views import PostViews
from .tag_candidates import CandidateGenerator
from .tag_habits import tag_habits
from .tag_signals import tag_signals

_MOST_SPLITS = 10
_PITF_EPOCHS = 20


class FusionSettings(FusionEncoderSettings, TreeSettings):
    candidates: int = Field(default=60, ge=10, le=1000)
    """How many tags of each post are reranked."""
    examples: int = Field(default=8000, ge=1)
    """The trees learn from about this many held-out training posts."""


class Fusion(HashtagMethod):
    """Our own method: many cheap signals suggest tags, and boosted trees rerank the most suggested.

    The signals are those that the data allows: the user's and the item's tags, their recency, what co-occurs
    with them and with any given tags, similar users, pitf and folkrank; the votes of posts that are similar
    in words, sentence vector, image or place, and of the user's own among them; and a tag's name, against the
    text. The trees also see how often the user, and everyone, took up a tag that the item had or the text
    named. They learn on training posts that are held out as the test is, with every signal fitted without
    them. If they can't be shown to help, the signals' ranks are merged. Other tags follow by popularity.
    Similar posts, and those habits, come from the latest 100,000.
    """

    settings: FusionSettings

    def fit(self, problem: HashtagProblem) -> None:
        self._whole, self._fallback = problem, fallback(problem)
        self._views = None if isinstance(problem, UserTagProblem) else PostViews(problem, self.settings)
        features, answers, wanted = [], [], self.settings.examples
        for split in track(list(self._splits(problem)), "Holding out posts"):
            rows = permutation(len(split.queries), self.seed)[:wanted]
            for batch in self._generator(split.problem).generate(split.queries.take(rows)):
                labels = cells(split.answers, rows[batch.query], batch.tag) > 0
                # A post with no right candidate teaches nothing about their order.
                useful = np.isin(batch.query, batch.query[labels])
                features.append(batch.features[useful])
                answers.append(labels[useful])
            wanted -= len(rows)
        self._final = self._generator(problem)
        self._probability = fit_trees(features, answers, self.settings, self.seed) or first_feature

    def score(self, queries: Posts) -> Floats:
        scores = np.tile(self._fallback, (len(queries), 1))
        for batch in self._final.generate(queries):
            scores[batch.query, batch.tag] += self._probability(batch.features)
        scores[self._is_blank(queries)] = self._fallback
        return scores

    def _is_blank(self, posts: Posts) -> Bools:
        """Which posts have no input at all. The trees may never have met one."""
        train = self._whole.train
        known = [is_among(posts.user, train.user), is_among(posts.item, train.item)]
        known += [column.astype(bool) for column in (posts.text, posts.image, posts.video, posts.given)]
        # A user who has no post yet may still follow others, or have a profile.
        for by_user in (self._whole.follows, self._whole.profiles):
            known.append(np.isin(posts.user, np.flatnonzero(by_user.sum(axis=1))))
        return np.asarray(~np.any(known, axis=0) & np.isnan(posts.time) & np.isnan(posts.latitude))

    def _splits(self, problem: HashtagProblem) -> Iterator[Split[Any, Posts, Sparse]]:
        """Inner splits, until they hold out enough posts. By time, each steps further back."""
        held, current = 0, problem
        for number in range(1, _MOST_SPLITS + 1):
            split = next(iter(current.inner_splits()), None)
            if split is None or (held and len(split.problem.train) < len(problem.train) / 2):
                return
            yield split
            held += len(split.queries)
            if held >= self.settings.examples or (problem.valid.any() and 2 * held >= self.settings.examples):
                return
            if problem.holdout.rule in ("random", "users"):
                holdout = replace(problem.holdout, seed=(problem.holdout.seed + number) % 2**32)
                current = replace(problem, holdout=holdout, valid=np.zeros_like(problem.valid))
            else:
                current = split.problem

    def _generator(self, problem: HashtagProblem) -> CandidateGenerator:
        signals, train = list(tag_signals(problem, self._whole, self._views)), self._whole.train
        if self._views and (train.user >= 0).any() and (train.item >= 0).any():
            pitf = Pitf(PitfSettings(epochs=_PITF_EPOCHS), self.seed)
            folkrank = FolkRank(FolkRankSettings(), self.seed)
            pitf.fit(problem)
            folkrank.fit(problem)
            signals.append(
                lambda posts: {"pitf": softmax(pitf.score(posts), axis=1), "folkrank": folkrank.score(posts)}
            )
        habits = tag_habits(problem, self._whole, self._views) if self._views else []
        return CandidateGenerator(problem, signals, habits, self.settings.candidates)
