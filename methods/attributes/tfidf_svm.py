from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array, hstack
from scipy.special import log_softmax, softmax
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from socialbench.arrays import Floats, Ints, Ragged, Sparse
from socialbench.problems.attributes import AttributeMethod, AttributeProblem, Network
from socialbench.settings import Search, Settings
from socialbench.text.tokens import normalise

from ..parts.ngrams import count_ngrams
from ..parts.sharing import per_network
from ..parts.user_tokens import user_tokens

_CALIBRATION_USERS = 500
_ABSENT_MARGIN = -10.0


class TfidfSvmSettings(Settings):
    c: Annotated[float, Search(0.03, 30, log=True)] = Field(default=3.0, gt=0)
    """The inverse strength of the SVM's penalty."""
    min_users: Annotated[int, Search(1, 10)] = Field(default=2, ge=1)
    """An n-gram is kept if this many training users have it."""


class TfidfSvm(AttributeMethod):
    """Word 1-2-grams and character 3-5-grams, weighted by sublinear TF-IDF, under a linear SVM with the
    classes weighted equally. This is the baseline to beat on text.

    Probabilities are a softmax of the margins. Its temperature is fitted on inner splits, and never
    changes which class is predicted.
    """

    settings: TfidfSvmSettings

    def fit(self, problem: AttributeProblem) -> None:
        blocks = [self._weighted(counts, problem.train) for counts in _counts(problem.network)]
        self._features = hstack(blocks, format="csr")
        self._classes = len(problem.classes)
        self._sharpness = self._calibrate(problem)
        self._model = self._svm(problem)

    def score(self, queries: Ints) -> Floats:
        return softmax(self._sharpness * self._margins(self._model, queries), axis=1)

    def _weighted(self, counts: Sparse, train: Ints) -> Sparse:
        users = np.bincount(counts[train].indices, minlength=counts.shape[1])
        kept = np.flatnonzero(users >= self.settings.min_users)
        block = counts[:, kept]
        block.data = (1 + np.log(block.data)) * (1 + np.log((1 + len(train)) / (1 + users[kept]))).astype(
            np.float32
        )[block.indices]
        # The empty column keeps a block with no n-gram a matrix that scikit-learn accepts.
        block = csr_array((block.data, block.indices, block.indptr), shape=(block.shape[0], len(kept) + 1))
        weighted: Sparse = normalize(block, copy=False)
        return weighted

    def _svm(self, problem: AttributeProblem) -> LinearSVC:
        svm = LinearSVC(
            C=self.settings.c, class_weight="balanced", dual=True, tol=0.01, random_state=self.seed
        )
        return svm.fit(self._features[problem.train], problem.labels)

    def _margins(self, model: LinearSVC, users: Ints) -> Floats:
        margins = np.full((len(users), self._classes), _ABSENT_MARGIN)
        own = model.decision_function(self._features[users])
        margins[:, model.classes_] = np.column_stack([-own, own]) if own.ndim == 1 else own
        return margins

    def _calibrate(self, problem: AttributeProblem) -> float:
        margins, answers = np.empty((0, self._classes)), np.empty(0, np.int64)
        for split in problem.inner_splits():
            if len(answers) < _CALIBRATION_USERS:
                margins = np.vstack([margins, self._margins(self._svm(split.problem), split.queries)])
                answers = np.append(answers, split.answers)
        if not len(answers):
            return 1.0
        # As in Platt scaling, targets short of certainty keep separable data from an infinite slope.
        targets = (np.eye(self._classes)[answers] * len(answers) + 1) / (len(answers) + self._classes)
        best = minimize_scalar(
            lambda slope: -(targets * log_softmax(slope * margins, axis=1)).sum(), bounds=(0.05, 50)
        )
        return float(best.x)


@per_network
def _counts(network: Network) -> tuple[Sparse, Sparse]:
    texts = ["\n".join(" ".join(normalise(text).split()) for text in own) for own in network.texts]
    characters = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4").copy()
    characters[characters == ord("\n")] = -1
    by_user = Ragged(characters, np.cumsum([0, *map(len, texts)]))
    return count_ngrams(user_tokens(network).numbers, 1, 2), count_ngrams(by_user, 3, 5)
