from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats
from socialbench.core.settings import Search, Settings
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts

from ..parts.tfidf import tfidf_vectoriser
from .parts.citations import COA_MN


class NaiveBayesSettings(Settings):
    smoothing: Annotated[float, Search(1e-5, 1, log=True)] = Field(default=0.001, ge=1e-12)
    """Added to each word's weight under each tag."""


class NaiveBayes(HashtagMethod):
    """Multinomial naive Bayes on TF-IDF, with a post counted under each of its tags. A post with no known
    word gets the prior, which is overall popularity. This is the NB baseline of the coa-mn paper.
    """

    settings: NaiveBayesSettings
    papers = (COA_MN,)

    def fit(self, problem: HashtagProblem) -> None:
        self._tfidf, smoothing = tfidf_vectoriser(problem.train.text), self.settings.smoothing
        weights = csr_array(self._tfidf.transform(problem.train.text).T @ problem.train_tags)
        # Split into what every word gets and what a tag's own words add, the table stays sparse.
        self._log_ratio = csr_array(weights / smoothing).log1p()
        self._floor = np.log(smoothing / (weights.sum(axis=0) + smoothing * weights.shape[0]))
        self._prior = np.log(problem.train_tags.sum(axis=0) + 1e-9)

    def score(self, queries: Posts) -> Floats:
        words = csr_array(self._tfidf.transform(queries.text)).astype(float)
        seen = (words @ self._log_ratio).toarray()
        return np.asarray(seen + np.outer(words.sum(axis=1), self._floor) + self._prior)
