from typing import Any

import numpy as np

from socialbench.core.arrays import Floats, Ints, Texts
from socialbench.problems.interests import InterestProblem

from .parts.clusters import ClusterMethod
from .parts.word_clusters import lsa, spherical_kmeans, tfidf_transformer


class VectorSpace(ClusterMethod):
    """The vector space model: K-means on TF-IDF vectors of the posts' words, stop words aside.

    K-means is spherical: a post's whole weight goes to the centre with the highest cosine. It starts from the
    clusters of the vectors' truncated SVD. A cluster's words are its centre's largest.
    """

    def fit_features(self, problem: InterestProblem) -> None:
        self._tfidf = tfidf_transformer(self.vocabulary.counts(problem.train.text))

    def transform(self, texts: Texts) -> Any:
        return self._tfidf.transform(self.vocabulary.counts(texts))

    def fit_centres(self, features: Any) -> None:
        latent = lsa(features, self.clusters, self.seed)
        self._centres, _ = spherical_kmeans(features, latent, self.clusters, self.settings.starts, self.seed)

    def predict(self, features: Any) -> Ints:
        return np.asarray((features @ self._centres.T).argmax(axis=1))

    def word_weights(self) -> Floats:
        return self._centres
