from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

from socialbench.core.arrays import Floats
from socialbench.core.settings import Search
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts

from .parts.citations import COA_MN
from .parts.post_vectors import VectorSettings, vectoriser
from .parts.tag_counts import fallback

_COSINES_AT_ONCE = 4_000_000


class KnnSettings(VectorSettings):
    neighbours: Annotated[int, Search(5, 200, log=True)] = Field(default=60, ge=1)
    """How many training posts vote. Any that tie with the last vote too."""
    power: Annotated[float, Search(0, 8)] = Field(default=2.0, ge=0, le=16)
    """A vote is the cosine to this power. The source has 0."""


class NearestPosts(HashtagMethod):
    """The training posts with the highest cosines vote for their tags. This is the KNN baseline of the coa-mn
    paper.

    Departures: TF-IDF by default, where the source has pretrained word vectors; votes are weighted. Ties, and
    a post with no known word, fall back on overall popularity.
    """

    settings: KnnSettings
    papers = (COA_MN,)

    def fit(self, problem: HashtagProblem) -> None:
        self._vectors = vectoriser(problem.train.text, self.settings)
        train = self._vectors(problem.train.text).T
        self._train = train.astype(float) if isinstance(train, np.ndarray) else train.tocsr()
        self._tags, self._fallback = problem.train_tags, fallback(problem)

    def score(self, queries: Posts) -> Floats:
        vectors, posts = self._vectors(queries.text), self._tags.shape[0]
        batches = gen_batches(len(queries), _COSINES_AT_ONCE // posts + 1)
        return np.concatenate([self._votes(vectors[rows] @ self._train) for rows in batches]) + self._fallback

    def _votes(self, products: Any) -> Floats:
        # Rounded, so that equal posts tie in every batch.
        cosines: Floats = (products if isinstance(products, np.ndarray) else products.toarray()).round(6)
        count = min(self.settings.neighbours, cosines.shape[1])
        least = np.partition(cosines, -count, axis=1)[:, [-count]]
        voters = np.nonzero((cosines >= least) & (cosines > 0))
        weights: Floats = cosines[voters].astype(float) ** self.settings.power
        votes = csr_array((weights, (voters[0], voters[1])), cosines.shape)
        return np.asarray((votes @ self._tags).toarray())
