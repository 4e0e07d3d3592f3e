from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field
from scipy.special import softmax

from socialbench.arrays import Bools, Floats, Sparse, shuffled
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem, UserTagProblem
from socialbench.problems.posts import Posts
from socialbench.problems.splits import Split
from socialbench.progress import track

from ..parts.fusion.encoders import FusionEncoders
from ..parts.fusion.post_content import Content
from ..parts.fusion.tag_candidates import Suggester
from ..parts.fusion.tag_habits import tag_habits
from ..parts.fusion.tag_signals import cells, tag_signals
from ..parts.fusion.trees import TreeSettings, boosted, first_feature
from ..parts.tag_counts import fallback
from .folkrank import FolkRank, FolkRankSettings
from .pitf import Pitf, PitfSettings

_MOST_TURNS = 10
_PITF_EPOCHS = 20


class FusionSettings(FusionEncoders, TreeSettings):
    candidates: int = Field(default=60, ge=10, le=1000)
    """How many tags of each post are reranked."""
    examples: int = Field(default=8000, ge=1)
    """The trees learn from about this many held-out training posts."""


class Fusion(HashtagMethod):
    """Our own method: many cheap signals suggest tags, and boosted trees rerank the most suggested.

    The signals are those that the data allows: the user's and the item's tags, how fresh they are, what goes
    with them and with any given tags, similar users, pitf and folkrank; the votes of posts that are alike in
    words, meaning, look or place, and of the user's own among them; and a tag's name, against the text. The
    trees also see how often the user, and everyone, took up a tag that the item had or the text named. They
    learn on training posts that are held out as the test is, with every signal fitted without them. If they
    can't be shown to help, the signals' ranks are merged. Other tags follow by popularity. Similar posts, and
    those habits, come from the latest 100,000.
    """

    settings: FusionSettings

    def fit(self, problem: HashtagProblem) -> None:
        self._whole, self._fallback = problem, fallback(problem)
        self._content = None if isinstance(problem, UserTagProblem) else Content(problem, self.settings)
        features, answers, wanted = [], [], self.settings.examples
        for split in track(list(self._turns(problem)), "Holding out posts"):
            rows = shuffled(len(split.queries), self.seed)[:wanted]
            for found in self._suggester(split.problem).suggest(split.queries.take(rows)):
                right = cells(split.answers, rows[found.query], found.tag) > 0
                # A post with no right candidate teaches nothing about their order.
                useful = np.isin(found.query, found.query[right])
                features.append(found.features[useful])
                answers.append(right[useful])
            wanted -= len(rows)
        self._final = self._suggester(problem)
        self._probability = boosted(features, answers, self.settings, self.seed) or first_feature

    def score(self, queries: Posts) -> Floats:
        scores = np.tile(self._fallback, (len(queries), 1))
        for found in self._final.suggest(queries):
            scores[found.query, found.tag] += self._probability(found.features)
        scores[self._is_blank(queries)] = self._fallback
        return scores

    def _is_blank(self, posts: Posts) -> Bools:
        """The trees may never have met a post of which nothing is known."""
        train = self._whole.train
        known = [
            (own >= 0) & np.isin(own, seen)
            for own, seen in ((posts.user, train.user), (posts.item, train.item))
        ]
        known += [own.astype(bool) for own in (posts.text, posts.image, posts.video, posts.given)]
        # A user who has no post yet may still follow others, or have a profile.
        known += [
            np.isin(posts.user, np.flatnonzero(own.sum(axis=1)))
            for own in (self._whole.follows, self._whole.profiles)
        ]
        return np.asarray(~np.any(known, axis=0) & np.isnan(posts.time) & np.isnan(posts.latitude))

    def _turns(self, problem: HashtagProblem) -> Iterator[Split[Any, Posts, Sparse]]:
        """Inner splits, until they hold out enough posts. By time, each steps further back."""
        held, current = 0, problem
        for turn in range(1, _MOST_TURNS + 1):
            split = next(iter(current.inner_splits()), None)
            if split is None or (held and len(split.problem.train) < len(problem.train) / 2):
                return
            yield split
            held += len(split.queries)
            if held >= self.settings.examples or (problem.valid.any() and 2 * held >= self.settings.examples):
                return
            if problem.holdout.rule in ("random", "users"):
                holdout = replace(problem.holdout, seed=(problem.holdout.seed + turn) % 2**32)
                current = replace(problem, holdout=holdout, valid=np.zeros_like(problem.valid))
            else:
                current = split.problem

    def _suggester(self, problem: HashtagProblem) -> Suggester:
        signals, train = list(tag_signals(problem, self._whole, self._content)), self._whole.train
        if self._content and (train.user >= 0).any() and (train.item >= 0).any():
            pitf, folkrank = (
                Pitf(PitfSettings(epochs=_PITF_EPOCHS), self.seed),
                FolkRank(FolkRankSettings(), self.seed),
            )
            pitf.fit(problem)
            folkrank.fit(problem)
            signals.append(
                lambda posts: {"pitf": softmax(pitf.score(posts), axis=1), "folkrank": folkrank.score(posts)}
            )
        habits = tag_habits(problem, self._whole, self._content) if self._content else []
        return Suggester(problem, signals, habits, self.settings.candidates)
