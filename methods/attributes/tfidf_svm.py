from typing import Annotated

import numpy as np
from pydantic import Field

from socialbench.core.arrays import Floats, Ints, Sparse
from socialbench.core.settings import Search, Settings
from socialbench.problems.attributes import AttributeMethod, AttributeProblem, Network
from socialbench.text.tokens import normalise

from ..parts.kernels.svm import svm_margins
from .parts.calibration import Calibration, pool_splits
from .parts.kernels.ngrams import count_ngrams
from .parts.kernels.tfidf import joined_tfidf
from .parts.per_network import per_network
from .parts.regression import equal_class_weights
from .parts.user_tokens import code_points, user_tokens

_CALIBRATION_USERS = 500


class TfidfSvmSettings(Settings):
    c: Annotated[float, Search(0.03, 30, log=True)] = Field(default=3.0, gt=0)
    """The inverse strength of the SVM's penalty."""
    min_users: Annotated[int, Search(1, 10)] = Field(default=2, ge=1)
    """An n-gram is kept if this many training users have it."""


class TfidfSvm(AttributeMethod):
    """Word 1-2-grams and character 3-5-grams, weighted by sublinear TF-IDF, under a linear SVM with the
    classes weighted equally. This is the baseline to beat on text.

    The predicted class has the widest margin. Probabilities come from Platt scaling on inner splits.
    """

    settings: TfidfSvmSettings

    def fit(self, problem: AttributeProblem) -> None:
        features = joined_tfidf(_counts(problem.network), problem.train, self.settings.min_users)
        splits = problem.inner_splits(_CALIBRATION_USERS)
        margins, *inner = self._margins(features, [problem, *(split.problem for split in splits)])
        held_out = [scores[split.queries] for scores, split in zip(inner, splits, strict=True)]
        calibration = Calibration.fit(problem, *pool_splits(problem, splits, held_out))
        self._probabilities, self.decision_weights = calibration(margins), calibration.decision_weights

    def score(self, queries: Ints) -> Floats:
        return self._probabilities[queries]

    def _margins(self, features: Sparse, problems: list[AttributeProblem]) -> list[Floats]:
        """For each problem, users by classes: the margins of each class against the rest."""
        classes = len(problems[0].classes)
        signs, costs = np.zeros((2, features.shape[0], len(problems), classes))
        for number, problem in enumerate(problems):
            signs[problem.train, number] = 2 * np.eye(classes)[problem.labels] - 1
            costs[problem.train, number] = self.settings.c * equal_class_weights(problem.labels)[:, None]
        margins = svm_margins(
            features, signs.reshape(len(signs), -1), costs.reshape(len(costs), -1), self.seed
        )
        return np.hsplit(margins, len(problems))


@per_network
def _counts(network: Network) -> list[Sparse]:
    characters = code_points(network.texts, normalise)
    return [count_ngrams(user_tokens(network).numbers, 1, 2), count_ngrams(characters, 3, 5)]
