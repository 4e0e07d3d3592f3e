from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from socialbench.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.problems.splits import stratified_folds

from ..parts.calibration import Calibration, as_logits, best_prior
from ..parts.citations import USER_REPRESENTATIONS
from ..parts.logistic import Classifier, LogisticSettings, Regression, Represent
from ..parts.presence import KINDS, PresenceSettings, presence_block
from ..parts.walk_embedding import WalkSettings, deepwalk_vectors

_FINAL_STRENGTH = 1.0
_CALIBRATION_FOLDS = 3
_LEAST_PROBABILITY = 1e-4


class StackingSettings(WalkSettings, PresenceSettings, LogisticSettings):
    graph: bool = True
    """Whether the deepwalk vector is a block. Without it, this is the source's section 4.1."""


class Stacking(AttributeMethod):
    """One logistic regression for each block of features (words, emoticons, links, name and the deepwalk
    vector), and a final one on their out-of-fold probabilities. A block that the data lacks is left out.

    Departures: those of onehot and deepwalk; and the final classifier reads the probabilities' logarithms.
    With too few users to hold any out, the blocks' probabilities are averaged instead.
    """

    settings: StackingSettings
    papers = (USER_REPRESENTATIONS,)
    transductive = True

    def fit(self, problem: AttributeProblem) -> None:
        # Folds over all training users: a marked validation part may be small, or lack a class.
        problem = replace(problem, valid=np.zeros_like(problem.valid))
        self.transductive = self.settings.graph and problem.network.follows.nnz > 0
        self.input_kinds = ("text", "names", *["follows"] * self.transductive)
        self._first = [Classifier(problem, block, self.settings) for block in self._blocks(problem)]
        each, answers = (
            [first.validation.probabilities for first in self._first],
            self._first[0].validation.answers,
        )
        self._final, held_out, prior = None, as_logits(np.mean(each, axis=0)), 0.0
        if len(np.unique(answers)) > 1:
            classes, evidence = len(problem.classes), _evidence(each)
            self._final = Regression(classes).fit(evidence, answers, _FINAL_STRENGTH)
            held_out = as_logits(self._final.probabilities(evidence))
            prior = best_prior(problem, held_out, answers)
            # The final classifier is too sure of the users that it was fitted on.
            fold = stratified_folds(answers, _CALIBRATION_FOLDS, problem.split_seed)
            for held in (fold == number for number in np.unique(fold)):
                if len(np.unique(answers[~held])) > 1:
                    inner = Regression(classes).fit(evidence[~held], answers[~held], _FINAL_STRENGTH)
                    held_out[held] = as_logits(inner.probabilities(evidence[held]))
        prior = prior if self.settings.prior is None else self.settings.prior
        self._calibration = Calibration.fit(problem, held_out, answers, prior)
        self.decision_weights = self._calibration.decision_weights

    def score(self, queries: Ints) -> Floats:
        each = [classifier.balanced(queries) for classifier in self._first]
        stacked = self._final.probabilities(_evidence(each)) if self._final else np.mean(each, axis=0)
        return self._calibration(as_logits(stacked))

    def _blocks(self, problem: AttributeProblem) -> Iterator[Represent]:
        for kind in KINDS:
            block = partial(presence_block, kind=kind, words=self.settings.words)
            if kind == "words" or block(problem).shape[1]:
                yield block
        if self.transductive:
            yield lambda inner: deepwalk_vectors(inner.network, self.settings, self.seed)


def _evidence(probabilities: list[Floats]) -> Floats:
    logarithms = [as_logits(each, _LEAST_PROBABILITY) for each in probabilities]
    return np.hstack([each - each.mean(axis=1, keepdims=True) for each in logarithms])
