import numpy as np
from scipy.special import softmax

from socialbench.core.arrays import Floats, Ints, divide
from socialbench.problems.attributes import AttributeMethod, AttributeProblem

from .clip_mlp import ClipMlp, ClipMlpSettings
from .parts.calibration import Calibration, as_logits
from .parts.citations import MOMPROFILING
from .parts.neural.base import NeuralSettings
from .parts.neural.inputs import ImageInputSettings, TextInputSettings


class LateFusionSettings(NeuralSettings, ImageInputSettings, TextInputSettings):
    pass


class LateFusion(AttributeMethod):
    """One clip-mlp for text and one for images, trained apart. A user gets the mean of the probabilities of
    the modalities that they have, or equal ones if they have neither. This is Schaetti's entry to PAN 2018,
    as the MomProfiling paper describes it.

    Departures: the source averages over posts, from a character CNN and ResNet-18. Here the features are
    those of clip-mlp, so that only the fusion differs. The mean is calibrated on the inner split.
    """

    settings: LateFusionSettings
    papers = (MOMPROFILING,)

    def fit(self, problem: AttributeProblem) -> None:
        shared = self.settings.model_dump()
        self._parts = [
            ClipMlp(ClipMlpSettings(**shared, modality=name), self.seed) for name in ("text", "image")
        ]
        for part in self._parts:
            part.fit(problem)
        users, _, answers = self._parts[0].held_out
        held_out = self._mean(users, [part.held_out.logits for part in self._parts])
        self._calibration = Calibration.fit(problem, held_out, answers, is_balanced=self.settings.balanced)
        self.decision_weights = self._calibration.decision_weights

    def score(self, queries: Ints) -> Floats:
        return self._calibration(self._mean(queries, [part.logits(queries) for part in self._parts]))

    def _mean(self, users: Ints, logits: list[Floats]) -> Floats:
        parts = zip(self._parts, logits, strict=True)
        total = np.sum([softmax(scores, axis=1) * _has_input(part, users) for part, scores in parts], axis=0)
        return as_logits(divide(total, total.sum(axis=1, keepdims=True), 1 / total.shape[1]))


def _has_input(part: ClipMlp, users: Ints) -> Floats:
    (vectors,) = part.inputs()
    return np.array([len(vectors.embeddings.rows[user]) > 0 for user in users], float)[:, None]
