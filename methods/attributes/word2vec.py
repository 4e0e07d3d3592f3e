from typing import Literal

import numpy as np

from socialbench.arrays import Floats
from socialbench.problems.attributes import AttributeProblem, Network
from socialbench.representations import cached_vectors

from ..parts.citations import USER_REPRESENTATIONS
from ..parts.logistic import Features, LogisticSettings, RepresentationMethod
from ..parts.passages import frequent_words
from ..parts.sharing import per_network
from ..parts.text_embedding import TextEmbeddingSettings, cache_key, embed_text


class Word2VecSettings(TextEmbeddingSettings, LogisticSettings):
    pooling: Literal["mean", "max"] = "mean"
    """How a user's word vectors become one. The source takes the maximum."""


class Word2Vec(RepresentationMethod):
    """Word vectors by CBOW with hierarchical softmax, learnt from everyone's posts and pooled over
    each user's words, under logistic regression. A user with no known word gets zeros.

    Departures: the default is the mean, which scores better than the source's pooling=max.
    The classifier may restore part of the class sizes, which prior=0 forbids.
    """

    settings: Word2VecSettings
    papers = (USER_REPRESENTATIONS,)
    transductive = True

    def represent(self, problem: AttributeProblem) -> Features:
        both = _pooled(problem.network, self.settings.only(TextEmbeddingSettings), self.seed)
        return both[0 if self.settings.pooling == "mean" else 1]


@per_network
def _pooled(network: Network, settings: TextEmbeddingSettings, seed: int) -> Floats:
    """The means, then the maxima: one training serves both."""

    def compute() -> Floats:
        pooled = np.zeros((2, len(network), settings.dimensions), np.float32)
        passages = frequent_words(network, settings.min_count)
        words = embed_text(passages.by_post, passages.counts, "cbow", settings, seed)
        for user in range(len(network)):
            if len(vectors := words[passages.by_user[user]]):
                pooled[:, user] = vectors.mean(axis=0), vectors.max(axis=0)
        return pooled

    return cached_vectors(compute, cache_key(network, settings, seed))
