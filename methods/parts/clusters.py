"""What the interest methods share: K-means on some description of each post."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from socialbench.arrays import Bools, Floats, Ints, Sparse, Texts, count_pairs
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.settings import Search, Settings

from .silhouette import STARTS, by_silhouette, sample_rows
from .terms import Vocabulary
from .word_clusters import count_by_words


class ClusterSettings(Settings):
    min_posts: Annotated[int, Search(1, 10)] = Field(default=2, ge=1)
    """A word is kept if this many training posts have it."""
    starts: int = Field(default=10, ge=1)
    """K-means keeps the best of this many starts."""


class ClusterMethod(InterestMethod):
    """A post's whole weight goes to its nearest centre. One with no known word has all clusters equally."""

    settings: ClusterSettings
    counts_by_words: ClassVar[bool] = True
    """Whether silhouette is measured on the posts' words, before `learn`, and not on their descriptions.
    A description by topics shows about as many clusters as it was given topics, whatever the posts are.
    """

    def learn(self, problem: InterestProblem) -> None:
        """Whatever `describe` needs besides the vocabulary."""

    @abstractmethod
    def describe(self, texts: Texts) -> Any:
        """Posts by features, sparse or dense."""

    def fit(self, problem: InterestProblem) -> None:
        self._texts = problem.train.text
        self.vocabulary = Vocabulary(self._texts, self.settings.min_posts)
        with warnings.catch_warnings():
            # With fewer distinct posts than clusters, some clusters stay empty, and that is the answer.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.clusters = min(problem.clusters, len(self._texts))
            if problem.may_choose and self.counts_by_words:
                self.clusters = count_by_words(self.vocabulary.counts(self._texts), self.clusters, self.seed)
                problem = replace(problem, clusters=self.clusters, may_choose=False)
            self.learn(problem)
            described = self.describe(self._texts)
            if problem.may_choose:
                self.clusters = self._by_silhouette(described)
            self.cluster(described)

    def cluster(self, described: Any) -> None:
        """Find `self.clusters` centres among the training posts."""
        self._kmeans = KMeans(self.clusters, n_init=self.settings.starts, random_state=self.seed)
        self._kmeans.fit(described)

    def nearest(self, described: Any) -> Ints:
        return np.asarray(self._kmeans.predict(described))

    def knows(self, texts: Texts) -> Bools:
        """Which posts the description says anything about."""
        return np.diff(self.vocabulary.counts(texts).indptr) > 0

    def score(self, queries: Posts) -> Floats:
        weights: Floats = np.eye(self.clusters)[self.nearest(self.describe(queries.text))]
        weights[~self.knows(queries.text)] = 1 / self.clusters
        return weights

    def _by_silhouette(self, described: Any) -> int:
        # Posts with no known word are all alike, and would make a perfect cluster.
        sample = described[sample_rows(self.knows(self._texts), self.seed)]
        starts = min(self.settings.starts, STARTS)
        return by_silhouette(
            sample,
            self.clusters,
            lambda count: KMeans(count, n_init=starts, random_state=self.seed).fit_predict(sample),
        )

    def top_words(self, count: int) -> list[list[str]]:
        return telling_words(self.word_weights(), self.vocabulary.words, count)

    def word_weights(self) -> Floats:
        return word_weights(self.vocabulary.counts(self._texts), self._kmeans.labels_, self.clusters)


def word_weights(counts: Sparse, cluster: Ints, clusters: int) -> Floats:
    """Clusters by words: how many of the cluster's posts have the word, times its rarity in all posts."""
    present, posts = counts.sign(), np.arange(len(cluster))
    members = count_pairs(cluster, posts, (clusters, len(posts)))
    return np.asarray((members @ present).toarray() * np.log1p(len(posts) / present.sum(axis=0)))


def telling_words(weights: Floats, words: list[str], count: int) -> list[list[str]]:
    return [
        [words[word] for word in np.argsort(-own, kind="stable")[:count] if own[word] > 0] for own in weights
    ]
