from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.utils import gen_batches

from socialbench.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.progress import track
from socialbench.settings import Search

from ..parts.calibration import best_prior, log_sizes
from ..parts.fusion.experts import ByUser, Folds, ridge, spread_labels, svm, telling_svm
from ..parts.fusion.user_views import ViewSettings, dense_views, sparse_views

_REACHES = (0.6, 0.95)
_USERS_A_PASS = 10_000


class FusionSettings(ViewSettings):
    penalty: Annotated[float, Search(0.1, 100, log=True)] = Field(default=10.0, gt=0)
    """Of the squares of the experts' weights."""


class Fusion(AttributeMethod):
    """Our own method: a stack of one expert for each input that the data has.

    Linear SVMs read words, characters, the name, neighbours, items, and the hours of posts. Ridge regression,
    plain and with a Gaussian kernel, reads embeddings: latent words, doc2vec, a sentence encoder's word
    vectors, deepwalk, line and CLIP. Labels also spread over the graph. Each expert then gets one weight, of
    zero or more, from its evidence on training users whose labels it did not see. That gives the
    probabilities. The predicted class weighs them by a power of the class sizes, chosen for macro-F1.
    """

    settings: FusionSettings
    transductive = True
    input_kinds = ("text", "images", "items", "names", "follows")

    def fit(self, problem: AttributeProblem) -> None:
        # Sixteen SVMs cost no more than one, so two classes can have more folds.
        folds = Folds(problem, 10 if len(problem.classes) == 2 else 5)
        makers = self._experts(folds)
        self._problem, self._fitted = (
            problem,
            [make() for make in track(list(makers.values()), "Fitting experts")],
        )
        evidence = self._evidence(problem.train)
        self._usual = evidence.mean(axis=1, keepdims=True)
        self._spread = evidence.std(axis=1, keepdims=True).mean(axis=2, keepdims=True) + 1e-6
        evidence = (evidence - self._usual) / self._spread
        self._biases, self._weights = _stack(evidence, problem.labels, self.settings.penalty)
        prior = best_prior(problem, self._logits(evidence) - log_sizes(problem), problem.labels)
        self.decision_weights = softmax((prior - 1) * log_sizes(problem))

    def score(self, queries: Ints) -> Floats:
        evidence = np.concatenate(
            [self._evidence(queries[rows]) for rows in gen_batches(len(queries), _USERS_A_PASS)], axis=1
        )
        return np.asarray(softmax(self._logits((evidence - self._usual) / self._spread), axis=1))

    def _evidence(self, users: Ints) -> Floats:
        """Experts by users by classes."""
        evidence = np.array([expert(users) for expert in self._fitted], float).reshape(
            -1, len(users), len(self._problem.classes)
        )
        return np.asarray(evidence - evidence.mean(axis=2, keepdims=True))

    def _logits(self, evidence: Floats) -> Floats:
        return np.asarray(np.tensordot(self._weights, evidence, 1) + self._biases)

    def _experts(self, folds: Folds) -> dict[str, Callable[[], ByUser]]:
        network, seed = folds.problem.network, self.seed
        sparse, dense = sparse_views(network), dense_views(network, self.settings.only(ViewSettings), seed)
        experts: dict[str, Callable[[], ByUser]] = {
            **{name: partial(svm, folds, view, seed) for name, view in sparse.items()},
            **{name: partial(ridge, folds, view) for name, view in dense.items()},
        }
        if "words" in sparse:
            experts["telling words"] = partial(telling_svm, folds, sparse["words"], seed)
        if network.follows.nnz:
            experts |= {f"labels {alpha}": partial(spread_labels, folds, alpha) for alpha in _REACHES}
        return experts


def _stack(evidence: Floats, labels: Ints, penalty: float) -> tuple[Floats, Floats]:
    """A bias for each class and a weight for each expert, by maximum likelihood."""
    experts, _, classes = evidence.shape
    targets = np.eye(classes)[labels]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        biases, weights = parameters[:classes], parameters[classes:]
        logarithms = log_softmax(np.tensordot(weights, evidence, 1) + biases, axis=1)
        errors = np.exp(logarithms) - targets
        slopes = np.append(errors.sum(axis=0), np.tensordot(evidence, errors, 2) + 2 * penalty * weights)
        return float(penalty * weights @ weights - (logarithms * targets).sum()), slopes

    bounds = [(-20.0, 20.0)] * classes + [(0.0, np.inf)] * experts
    best = minimize(loss, np.zeros(classes + experts), jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:classes], best[classes:]
