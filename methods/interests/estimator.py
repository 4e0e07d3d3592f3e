import inspect
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from socialbench.core.arrays import Floats, Ints, divide
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import content_words

from ..parts.estimators import Adapter
from ..parts.terms import Vocabulary
from .parts.clusters import best_words, word_weights


class Estimator(Adapter, InterestMethod):
    """A user's clusterer, mixture or topic model, on the posts' text."""

    classifies = False

    def fit(self, problem: InterestProblem) -> None:
        self._texts = texts = problem.train.text
        self._vocabulary = Vocabulary(texts, min_posts=2)
        weighting = TfidfVectorizer(
            analyzer=content_words, vocabulary=self._vocabulary.words, sublinear_tf=True
        )
        self._features = self.text_features(texts, weighting.fit(texts))
        features, estimator = self._features(texts), self.fresh()
        _give_clusters(estimator[-1] if isinstance(estimator, Pipeline) else estimator, problem)
        if hasattr(estimator, "predict") or not hasattr(estimator, "fit_predict"):
            self._fitted = estimator.fit(features)
        else:
            self._fitted = _by_nearest_post(estimator, features)
        self._labels: Ints | None = None
        if hasattr(self._fitted, "predict") and not hasattr(self._fitted, "predict_proba"):
            self._labels = np.unique(self._fitted.predict(features))
        self._train_weights = self.score(problem.train)

    def score(self, queries: Posts) -> Floats:
        features, fitted = self._features(queries.text), self._fitted
        if self._labels is not None:
            weights = np.asarray(fitted.predict(features))[:, None] == self._labels
        else:
            weigh = fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.transform
            weights = weigh(features)
        weights = np.maximum(np.asarray(weights, float), 0)
        return divide(weights, weights.sum(axis=1, keepdims=True), 1 / weights.shape[1])

    def top_words(self, count: int) -> list[list[str]]:
        cluster, clusters = self._train_weights.argmax(axis=1), self._train_weights.shape[1]
        weights = word_weights(self._vocabulary.counts(self._texts), cluster, clusters)
        return best_words(weights, self._vocabulary.words, count)


def _give_clusters(estimator: Any, problem: InterestProblem) -> None:
    """Set the task's number of clusters, unless the user has changed scikit-learn's default."""
    declared = inspect.signature(type(estimator)).parameters
    for name in {"n_clusters", "n_components"} & declared.keys():
        is_count = name == "n_clusters" or "n_clusters" not in declared
        if is_count and getattr(estimator, name) == declared[name].default and not problem.may_choose:
            estimator.set_params(**{name: problem.clusters})


def _by_nearest_post(estimator: Any, features: Any) -> Any:
    """Lets a clusterer without `predict`, such as DBSCAN, place new posts. Its noise is one more cluster."""
    labels, nearest = estimator.fit_predict(features), KNeighborsClassifier(1)
    if not isinstance(estimator, Pipeline) or len(estimator) == 1:
        return nearest.fit(features, labels)
    nearest.fit(estimator[:-1].transform(features), labels)
    return Pipeline([*estimator.steps[:-1], ("nearest post", nearest)])
