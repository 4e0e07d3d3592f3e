import warnings
from collections import Counter
from itertools import chain
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer

from socialbench.arrays import Floats
from socialbench.errors import DoesNotFitError
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.settings import Search, Settings
from socialbench.text.tokens import content_words


class VectorSpaceSettings(Settings):
    min_posts: Annotated[int, Search(1, 10)] = Field(default=2, ge=1)
    """A word is kept if this many training posts have it."""
    starts: int = Field(default=10, ge=1)
    """K-means keeps the best of this many starts."""


class VectorSpace(InterestMethod):
    """The vector space model: K-means on TF-IDF vectors of the posts' words, stop words aside.

    A post's whole weight goes to its nearest centre, and a cluster's words are its centre's largest.
    """

    settings: VectorSpaceSettings

    def fit(self, problem: InterestProblem) -> None:
        documents = [content_words(text) for text in problem.train.text]
        posts_with = Counter(chain.from_iterable(map(set, documents)))
        self._words = sorted(word for word, posts in posts_with.items() if posts >= self.settings.min_posts)
        if not self._words:
            raise DoesNotFitError(
                f"vsm finds no word, stop words aside, in min_posts={self.settings.min_posts} posts."
            )
        self._vectoriser = TfidfVectorizer(analyzer=list, vocabulary=self._words, sublinear_tf=True)
        clusters = min(problem.clusters, len(documents))
        self._kmeans = KMeans(clusters, n_init=self.settings.starts, random_state=self.seed)
        with warnings.catch_warnings():
            # With fewer distinct posts than clusters, some clusters stay empty, and that is the answer.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._kmeans.fit(self._vectoriser.fit_transform(documents))

    def score(self, queries: Posts) -> Floats:
        nearest = self._kmeans.predict(self._vectoriser.transform(map(content_words, queries.text)))
        return np.asarray(np.eye(self._kmeans.n_clusters)[nearest])

    def top_words(self, count: int) -> list[list[str]]:
        return [
            [
                self._words[column]
                for column in np.argsort(-centre, kind="stable")[:count]
                if centre[column] > 0
            ]
            for centre in self._kmeans.cluster_centers_
        ]
