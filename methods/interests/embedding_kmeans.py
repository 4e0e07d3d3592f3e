import numpy as np
from sklearn.preprocessing import normalize

from socialbench.arrays import Bools, Floats, Texts
from socialbench.problems.interests import InterestProblem

from ..parts.clusters import ClusterMethod, ClusterSettings
from ..parts.encoders.defaults import SENTENCES
from ..parts.encoders.frozen import TextEncoder
from ..parts.neural.devices import computing
from ..parts.post_encoder import PostEncoderSettings


class EmbeddingSettings(PostEncoderSettings, ClusterSettings):
    pass


class EmbeddingKMeans(ClusterMethod):
    """K-means on each whole post's vector from a frozen sentence encoder, at unit length."""

    settings: EmbeddingSettings

    def learn(self, problem: InterestProblem) -> None:
        self._encoder = TextEncoder(*self.settings.encoder_for(problem.train.text, SENTENCES))
        self._known: dict[str, Floats] = {}

    def knows(self, texts: Texts) -> Bools:
        return np.asarray(texts != "")

    def describe(self, texts: Texts) -> Floats:
        # Training posts are described twice, and their encoding must count once.
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            with computing(self.settings, self.seed):
                self._known.update(zip(new, normalize(self._encoder.encode(new)), strict=True))
        return np.stack([self._known[text] for text in texts])
