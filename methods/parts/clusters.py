"""What the interest methods share: K-means on some description of each post."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score

from socialbench.arrays import Bools, Floats, Ints, Sparse, Texts, count_pairs, shuffled
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.progress import track
from socialbench.settings import Search, Settings

from .terms import Vocabulary

_SILHOUETTE_SAMPLE = 5000


class ClusterSettings(Settings):
    min_posts: Annotated[int, Search(1, 10)] = Field(default=2, ge=1)
    """A word is kept if this many training posts have it."""
    starts: int = Field(default=10, ge=1)
    """K-means keeps the best of this many starts."""


class ClusterMethod(InterestMethod):
    """A post's whole weight goes to its nearest centre. One with no known word has all clusters equally."""

    settings: ClusterSettings

    def learn(self, problem: InterestProblem) -> None:
        """Whatever `describe` needs besides the vocabulary."""

    @abstractmethod
    def describe(self, texts: Texts) -> Any:
        """Posts by features, sparse or dense."""

    def fit(self, problem: InterestProblem) -> None:
        self._texts = problem.train.text
        self.vocabulary = Vocabulary(self._texts, self.settings.min_posts)
        self.learn(problem)
        described = self.describe(self._texts)
        with warnings.catch_warnings():
            # With fewer distinct posts than clusters, some clusters stay empty, and that is the answer.
            warnings.simplefilter("ignore", ConvergenceWarning)
            clusters = min(problem.clusters, len(self._texts))
            if problem.may_choose:
                clusters = self._by_silhouette(described, clusters)
            self.kmeans = KMeans(clusters, n_init=self.settings.starts, random_state=self.seed).fit(described)

    def nearest(self, kmeans: KMeans, described: Any) -> Ints:
        return np.asarray(kmeans.predict(described))

    def knows(self, texts: Texts) -> Bools:
        """Which posts the description says anything about."""
        return np.diff(self.vocabulary.counts(texts).indptr) > 0

    def score(self, queries: Posts) -> Floats:
        weights: Floats = np.eye(self.kmeans.n_clusters)[
            self.nearest(self.kmeans, self.describe(queries.text))
        ]
        weights[~self.knows(queries.text)] = 1 / self.kmeans.n_clusters
        return weights

    def _by_silhouette(self, described: Any, most: int) -> int:
        # Posts with no known word are all alike, and would make a perfect cluster.
        return by_silhouette(described, self.knows(self._texts), most, self._sample_labels, self.seed)

    def _sample_labels(self, sample: Any, count: int) -> Ints:
        kmeans = KMeans(count, n_init=min(self.settings.starts, 3), random_state=self.seed).fit(sample)
        return self.nearest(kmeans, sample)

    def top_words(self, count: int) -> list[list[str]]:
        return telling_words(self.word_weights(), self.vocabulary.words, count)

    def word_weights(self) -> Floats:
        return word_weights(self.vocabulary.counts(self._texts), self.kmeans.labels_, self.kmeans.n_clusters)


def by_silhouette(
    described: Any, usable: Bools, most: int, cluster: Callable[[Any, int], Ints], seed: int
) -> int:
    """The number of clusters with the highest mean silhouette, on a sample. Ties go to the fewest."""
    order = shuffled(len(usable), seed)
    sample = described[order[usable[order]][:_SILHOUETTE_SAMPLE]]
    distances, silhouettes = pairwise_distances(sample), {min(2, most): -1.0}
    for count in track(range(2, min(most + 1, len(distances))), "Choosing the number of clusters"):
        if len(np.unique(labels := cluster(sample, count))) > 1:
            silhouettes[count] = round(silhouette_score(distances, labels, metric="precomputed"), 6)
    return max(silhouettes, key=silhouettes.__getitem__)


def word_weights(counts: Sparse, cluster: Ints, clusters: int) -> Floats:
    """Clusters by words: how many of the cluster's posts have the word, times its rarity in all posts."""
    present, posts = counts.sign(), np.arange(len(cluster))
    members = count_pairs(cluster, posts, (clusters, len(posts)))
    return np.asarray((members @ present).toarray() * np.log1p(len(posts) / present.sum(axis=0)))


def telling_words(weights: Floats, words: list[str], count: int) -> list[list[str]]:
    return [
        [words[word] for word in np.argsort(-own, kind="stable")[:count] if own[word] > 0] for own in weights
    ]
