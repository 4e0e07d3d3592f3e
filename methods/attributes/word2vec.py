from typing import Literal

import numpy as np

from socialbench.cache.representations import cached_vectors
from socialbench.core.arrays import Floats
from socialbench.problems.attributes import AttributeProblem, Network

from .parts.citations import USER_REPRESENTATIONS
from .parts.logistic import Features, LogisticSettings, RepresentationMethod
from .parts.per_network import per_network
from .parts.text_embedding import TextEmbeddingSettings, cache_key, embed_text
from .parts.user_tokens import frequent_words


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
    """Users' mean word vectors, then their maxima, so that one training serves both poolings."""

    def compute() -> Floats:
        pooled = np.zeros((2, len(network), settings.dimensions), np.float32)
        words = frequent_words(network, settings.min_count)
        embedding = embed_text(words.by_post, words.counts, "cbow", settings, seed)
        for user in range(len(network)):
            if len(vectors := embedding[words.by_user[user]]):
                pooled[:, user] = vectors.mean(axis=0), vectors.max(axis=0)
        return pooled

    return cached_vectors(compute, cache_key(network, settings, seed))
