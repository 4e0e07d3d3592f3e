"""TF-IDF of texts, and of matrices of counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Sparse, Texts
from socialbench.errors import DoesNotFitError

from .terms import Analyser, post_words


def tfidf_vectoriser(texts: Texts, analyser: Analyser = post_words) -> TfidfVectorizer:
    if not any(map(analyser, texts)):
        raise DoesNotFitError("no training post has a word, once its hashtags and links are taken out.")
    return TfidfVectorizer(analyzer=analyser, sublinear_tf=True, dtype=np.float32).fit(texts)


def smooth_idf(frequencies: Any, rows: int) -> Floats:
    """scikit-learn's inverse document frequency, from how many of the `rows` have each column."""
    return np.asarray(1 + np.log((1 + rows) / (1 + frequencies)))


def idf(counts: Sparse) -> Floats:
    """Each column's inverse document frequency, log(1 + N / df)."""
    return np.asarray(np.log1p(counts.shape[0] / counts.sign().sum(axis=0)))


def fit_tfidf(train: Sparse) -> Callable[[Sparse], Sparse]:
    """Sublinear TF-IDF at unit length. Its IDF is BM25's, which allows a column that `train` lacks."""
    weights = diags_array(np.log((train.shape[0] + 1) / (train.sign().sum(axis=0) + 0.5)))
    return lambda counts: csr_array(normalize(counts.log1p() @ weights), dtype=np.float32)


def tfidf(counts: Sparse) -> Sparse:
    return fit_tfidf(counts)(counts)
