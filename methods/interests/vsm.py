from typing import Any

import numpy as np

from socialbench.arrays import Floats, Ints, Texts
from socialbench.problems.interests import InterestProblem

from ..parts.clusters import ClusterMethod
from ..parts.word_clusters import lsa, spherical_kmeans, tfidf_weighting


class VectorSpace(ClusterMethod):
    """The vector space model: K-means on TF-IDF vectors of the posts' words, stop words aside.

    K-means is spherical: a post's whole weight goes to the centre with the highest cosine. It starts from the
    clusters of the vectors' truncated SVD. A cluster's words are its centre's largest.
    """

    def learn(self, problem: InterestProblem) -> None:
        self._tfidf = tfidf_weighting(self.vocabulary.counts(problem.train.text))

    def describe(self, texts: Texts) -> Any:
        return self._tfidf.transform(self.vocabulary.counts(texts))

    def cluster(self, described: Any) -> None:
        latent = lsa(described, self.clusters, self.seed)
        self._centres, _ = spherical_kmeans(described, latent, self.clusters, self.settings.starts, self.seed)

    def nearest(self, described: Any) -> Ints:
        return np.asarray((described @ self._centres.T).argmax(axis=1))

    def word_weights(self) -> Floats:
        return self._centres
