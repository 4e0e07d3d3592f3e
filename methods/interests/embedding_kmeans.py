import numpy as np

from socialbench.arrays import Bools, Floats, Texts
from socialbench.problems.interests import InterestProblem

from ..parts.clusters import ClusterMethod, ClusterSettings
from ..parts.post_encoder import PostEncoderSettings, Sentences


class EmbeddingSettings(PostEncoderSettings, ClusterSettings):
    pass


class EmbeddingKMeans(ClusterMethod):
    """K-means on each whole post's vector from a frozen sentence encoder, at unit length."""

    settings: EmbeddingSettings
    counts_by_words = False

    def learn(self, problem: InterestProblem) -> None:
        self._sentences = Sentences(self.settings, problem.train.text)

    def knows(self, texts: Texts) -> Bools:
        return np.asarray(texts != "")

    def describe(self, texts: Texts) -> Floats:
        return self._sentences(texts)
