"""What the families share in running a user's scikit-learn estimator."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.decomposition import TruncatedSVD
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from socialbench.cache.code_digests import digest_class
from socialbench.cache.digests import digest_json
from socialbench.core.arrays import Floats, Texts
from socialbench.core.settings import Settings
from socialbench.errors import DoesNotFitError, InputError, unknown_name

from .tfidf import tfidf_vectoriser

_DENSE_WIDTH = 200
_LONGEST_SHOWN = 60


class Parameters(Settings):
    """An estimator's parameters that differ from its defaults."""

    model_config = ConfigDict(extra="allow")


class Adapter:
    prototype: ClassVar[Any]
    classifies: ClassVar[bool] = True
    seed: int

    @classmethod
    def around(cls, estimator: Any, settings: Mapping[str, object]) -> tuple[str, type, Settings, str]:
        """Wrap an estimator: its name, a method class, its parameters, and the digest of any custom code."""
        steps = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
        name = "+".join(type(step).__name__ for step in steps if hasattr(step, "fit"))
        if not isinstance(estimator, BaseEstimator):
            raise InputError(f"{name} must inherit from scikit-learn's BaseEstimator.")
        if is_classifier(estimator) != cls.classifies:
            wanted = "a classifier" if cls.classifies else "a clusterer, a mixture or a topic model"
            raise InputError(f"this task needs {wanted}, which {name} is not.")
        for option in settings.keys() - estimator.get_params().keys():
            raise unknown_name(f"{name} setting", option, estimator.get_params())
        prototype = clone(estimator).set_params(**settings)
        custom = [type(part) for part in _parts(prototype) if not type(part).__module__.startswith("sklearn")]
        method = type(name, (cls,), {"prototype": prototype})
        return (
            name,
            method,
            Parameters(**dict(_changed(prototype))),
            digest_json([*map(digest_class, custom)]),
        )

    def fresh(self, classes: Sequence[str] = ()) -> Any:
        """An unfitted copy, which takes the run's seed wherever it has none of its own.

        It is fitted on class numbers, since some libraries take nothing else, so class names in its
        parameters are replaced by their positions in `classes`.
        """
        estimator, number = clone(self.prototype), {name: place for place, name in enumerate(classes)}
        changes: dict[str, object] = {}
        for name, value in estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                changes[name] = self.seed
            elif name.endswith("class_weight") and isinstance(value, dict):
                changes[name] = {number.get(str(key).lower(), key): weight for key, weight in value.items()}
            elif name.endswith("constant") and isinstance(value, str):
                changes[name] = number.get(value.lower(), value)
            elif name.endswith("decision_function_shape"):
                changes[name] = "ovr"
        return estimator.set_params(**changes)

    @property
    def reads_text(self) -> bool:
        """Whether it has a vectoriser of its own. An imputer takes strings too, but in a table."""
        tags = [(get_tags(part).input_tags, type(part).__module__) for part in _parts(self.prototype)]
        return any(
            tag.string and not (tag.two_d_array and module.startswith("sklearn")) for tag, module in tags
        )

    @property
    def gives_probabilities(self) -> bool:
        """Whether it has `predict_proba`, and no class weights that would bias it."""
        params = self.prototype.get_params()
        is_weighted = any(value for name, value in params.items() if name.endswith("class_weight"))
        return hasattr(self.prototype, "predict_proba") and not is_weighted

    def text_features(self, texts: Texts, weighting: Any = None) -> Callable[[Texts], Any]:
        """A function from texts to the estimator's input, fitted on `texts`."""
        if self.reads_text:
            return list
        weighting = weighting or tfidf_vectoriser(texts)
        adapt = self.number_features(weighting.transform(texts))
        return lambda others: adapt(weighting.transform(others))

    def number_features(self, train: Any) -> Callable[[Any], Any]:
        """A function from a sparse matrix to the estimator's input, fitted on `train`."""
        if self.reads_text:
            raise DoesNotFitError(
                f"{type(self).__name__} reads text, and here there are only numbers for it."
            )
        if get_tags(self.prototype).input_tags.sparse:
            # Several estimators refuse 64-bit indices, which this constructor narrows.
            return lambda rows: csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape, float)
        if train.shape[1] <= _DENSE_WIDTH:
            return lambda rows: rows.toarray()
        transform: Callable[[Any], Any] = (
            TruncatedSVD(_DENSE_WIDTH, random_state=self.seed).fit(train).transform
        )
        return transform


def class_scores(fitted: Any, features: Any, classes: int) -> Floats:
    """Rows by classes. Without probabilities, the softmax of the margins stands in, or else the label."""
    if hasattr(fitted, "predict_proba"):
        known = fitted.predict_proba(features)
    elif hasattr(fitted, "decision_function"):
        margins = fitted.decision_function(features)
        known = softmax(np.column_stack([0 * margins, margins]) if margins.ndim == 1 else margins, axis=1)
    else:
        known = np.asarray(fitted.predict(features))[:, None] == fitted.classes_
    scores = np.zeros((len(known), classes))
    scores[:, fitted.classes_] = known
    return scores


def _parts(estimator: Any) -> list[Any]:
    return [part for part in (estimator, *estimator.get_params().values()) if isinstance(part, BaseEstimator)]


def _changed(estimator: Any) -> Iterator[tuple[str, object]]:
    params = estimator.get_params()
    for name, value in params.items():
        path, _, key = name.rpartition("__")
        declared = inspect.signature(type(params.get(path, estimator))).parameters
        if isinstance(value, BaseEstimator):
            # A pipeline's steps are in its name.
            if path or not isinstance(estimator, Pipeline):
                yield name, type(value).__name__
        elif key not in ("steps", "transformer_list", "estimators") and (
            key not in declared or _describe(value) != _describe(declared[key].default)
        ):
            yield name, _describe(value)


def _describe(value: object) -> object:
    """A short form of a value, the same in every process. A long one, such as a vocabulary, is digested."""
    if value is None or isinstance(value, bool | int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    if inspect.isfunction(value):
        return f"{value.__name__}:{digest_class(type('', (), {'code': value}))[:8]}"
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    text = str(value.tolist() if isinstance(value, np.ndarray) else value)
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text)
    return text if len(text) <= _LONGEST_SHOWN else f"sha256:{digest_json(text)[:12]}"
