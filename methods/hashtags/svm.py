from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats
from socialbench.core.settings import Search
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts

from ..parts.kernels.svm import one_against_rest
from .parts.citations import COA_MN
from .parts.post_vectors import VectorSettings, vectoriser
from .parts.tag_counts import popularity

_LEAST_WEIGHT = 0.01


class SvmSettings(VectorSettings):
    c: Annotated[float, Search(0.03, 10, log=True)] = Field(default=0.5, gt=0, le=1000)
    """The cost of an error, against the weights' squares."""


class Svm(HashtagMethod):
    """A linear SVM for each tag against the rest. A post with no known word gets overall popularity. This is
    the SVM baseline of the coa-mn paper.

    Departures: TF-IDF by default, where the source has pretrained word vectors. Weights under 0.01 are
    dropped, so that memory does not grow with words times tags. Posts are centred, and the intercept is
    penalised.
    """

    settings: SvmSettings
    papers = (COA_MN,)

    def fit(self, problem: HashtagProblem) -> None:
        self._vectors, self._popularity = vectoriser(problem.train.text, self.settings), popularity(problem)
        features = csr_array(self._vectors(problem.train.text))
        self._weights, self._intercepts = one_against_rest(
            features, problem.train_tags, self.settings.c, _LEAST_WEIGHT, self.seed
        )

    def score(self, queries: Posts) -> Floats:
        features = csr_array(self._vectors(queries.text))
        margins: Floats = (features @ self._weights).toarray() + self._intercepts
        margins[np.diff(features.indptr) == 0] = self._popularity
        return margins
