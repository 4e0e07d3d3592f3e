"""A first grouping of posts, from what they mean and from which words they share."""

import warnings

import numpy as np
from scipy.sparse import coo_array, vstack
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from socialbench.arrays import Floats, Ints, Sparse

from .vectors import nearest, principal_axes

DIMENSIONS = 128
_WORD_DIMENSIONS = 50
_SMOOTHING_STEPS = 3
_POSTS_A_PASS = 500
_PIECES_A_CLUSTER = 3


def describe(meanings: Floats, words: Sparse, clusters: int, neighbours: int, seed: int) -> Floats:
    """Posts by features, each drawn towards its neighbours, which makes clusters tighter."""
    tfidf = TfidfTransformer().fit_transform(words)
    by_company = tfidf @ _word_vectors(words, max(2 * clusters, _WORD_DIMENSIONS), seed)
    by_use = tfidf @ normalize(tfidf.T @ meanings)
    own = _reduced(np.hstack([meanings, 0.7 * _reduced(by_company), 0.5 * _reduced(by_use)]))
    # With few posts to a cluster, a wide neighbourhood would reach into other clusters.
    count = min(neighbours, len(own) // clusters)
    links = vstack([nearest(own[rows] @ own.T, count) for rows in gen_batches(len(own), _POSTS_A_PASS)])
    step, smooth = normalize(links.power(2), "l1"), own
    for _ in range(_SMOOTHING_STEPS):
        smooth = step @ smooth
    return np.asarray(normalize(normalize(smooth) + 0.3 * own), np.float32)


def group(described: Floats, clusters: int, seed: int) -> Ints:
    """K-means makes clusters of about one size. Making too many and merging the closest lets sizes differ."""
    kmeans = _kmeans(described, min(_PIECES_A_CLUSTER * clusters, len(described)), 1, seed)
    used, piece = np.unique(kmeans.labels_, return_inverse=True)
    if len(used) <= clusters:
        return piece
    merging = AgglomerativeClustering(clusters, linkage="average")
    return np.asarray(merging.fit_predict(normalize(kmeans.cluster_centers_[used]))[piece])


def agreed(groupings: list[Ints], clusters: int, seed: int) -> Ints:
    """Groups of the posts that most of these put together. Each grouping's own mistakes are outvoted."""
    votes = np.hstack([np.eye(clusters, dtype=np.float32)[labels] for labels in groupings])
    return np.asarray(_kmeans(votes, clusters, 4, seed).labels_)


def _kmeans(rows: Floats, clusters: int, starts: int, seed: int) -> KMeans:
    with warnings.catch_warnings():
        # With fewer distinct rows than clusters, some stay empty.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(clusters, n_init=starts, max_iter=30, random_state=seed).fit(rows)


def _word_vectors(words: Sparse, dimensions: int, seed: int) -> Floats:
    """The SVD of the positive pointwise mutual information of words in one post."""
    pairs = coo_array(words.T @ words)
    totals = pairs.sum(axis=0)
    damped = totals**0.75
    pairs.data = np.log(pairs.data * damped.sum() / totals[pairs.row] / damped[pairs.col]).clip(0)
    left, strengths, _ = randomized_svd(pairs.tocsr(), dimensions, n_iter=4, random_state=seed)
    return np.asarray(normalize(left * np.sqrt(strengths)))


def _reduced(vectors: Floats) -> Floats:
    unit = normalize(vectors)
    return principal_axes(unit, DIMENSIONS)(unit).astype(np.float32)
