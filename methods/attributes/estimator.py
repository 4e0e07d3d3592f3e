from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Texts
from socialbench.problems.attributes import AttributeMethod, AttributeProblem

from ..parts.calibration import Calibration, as_logits
from ..parts.estimators import Adapter, class_scores
from ..parts.graph import undirected
from ..parts.logistic import first_splits

_CALIBRATION_USERS = 500


class Estimator(Adapter, AttributeMethod):
    """A user's classifier, on each user's posts as one text, or without texts on their adjacency row."""

    def fit(self, problem: AttributeProblem) -> None:
        network, self._classes = problem.network, len(problem.classes)
        texts: Texts = np.array(["\n".join(own) for own in network.texts], object)
        has_text = texts[problem.train].astype(bool).any()
        self._inputs: Any = texts if has_text else normalize(undirected(network).sign())
        self.input_kinds = ("text",) if has_text else ("follows",)
        self._has_text, self._calibration = has_text, None
        self._scores = self._fitted(problem)
        if not self.gives_probabilities:
            splits = first_splits(problem, _CALIBRATION_USERS)
            held_out = [self._fitted(split.problem)(split.queries) for split in splits]
            logits = as_logits(np.concatenate([np.empty((0, self._classes)), *held_out]))
            answers = np.concatenate([problem.labels[:0], *(split.answers for split in splits)])
            self._calibration = Calibration.fit(problem, logits, answers, is_balanced=False)
            self.decision_weights = self._calibration.decision_weights

    def score(self, queries: Ints) -> Floats:
        scores = self._scores(queries)
        return self._calibration(as_logits(scores)) if self._calibration else scores

    def _fitted(self, problem: AttributeProblem) -> Callable[[Ints], Floats]:
        train = self._inputs[problem.train]
        features = self.text_features(train) if self._has_text else self.number_features(train)
        fitted = self.fresh(problem.classes).fit(features(train), problem.labels)
        return lambda users: class_scores(fitted, features(self._inputs[users]), self._classes)
