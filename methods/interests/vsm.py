from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Texts
from socialbench.problems.interests import InterestProblem

from ..parts.clusters import ClusterMethod


class VectorSpace(ClusterMethod):
    """The vector space model: K-means on TF-IDF vectors of the posts' words, stop words aside.

    A post's whole weight goes to the centre with the highest cosine. A cluster's words are its centre's
    largest.
    """

    def learn(self, problem: InterestProblem) -> None:
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(self.vocabulary.counts(problem.train.text))

    def describe(self, texts: Texts) -> Any:
        return self._tfidf.transform(self.vocabulary.counts(texts))

    def nearest(self, kmeans: KMeans, described: Any) -> Ints:
        # By distance, the shortest centre would take every post that shares few words with the others.
        return np.asarray((described @ normalize(kmeans.cluster_centers_).T).argmax(axis=1))

    def word_weights(self) -> Floats:
        in_use = np.isin(np.arange(self.kmeans.n_clusters), self.kmeans.labels_)
        return np.asarray(self.kmeans.cluster_centers_ * in_use[:, None])
