"""The features of fusion's base learners. They use no label, so the folds of a run share them."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, eye_array, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from socialbench.core.arrays import Floats, Sparse, count_pairs, permutation
from socialbench.problems.attributes import Network
from socialbench.text.tokens import normalise

from ...parts.encoders.settings import FusionEncoderSettings
from ...parts.neural.devices import torch_context
from ...parts.post_encoder import SentenceEncoder
from ..parts.edge_embedding import EdgeSettings, line_vectors
from ..parts.graph import undirected
from ..parts.kernels.ngrams import count_ngrams
from ..parts.kernels.tfidf import joined_tfidf
from ..parts.neural.post_embeddings import image_embeddings
from ..parts.per_network import per_network
from ..parts.text_embedding import ParagraphSettings, paragraph_vectors
from ..parts.user_tokens import code_points, user_tokens
from ..parts.walk_embedding import WalkSettings, deepwalk_vectors
from .base_learners import UserRows

_LSA_DIMENSIONS = 300
_ENCODED_WORDS = 20_000
_LANDMARKS = 1000
_HOUR, _DAY = 3600, 86_400


class FeatureSettings(FusionEncoderSettings):
    images: int = Field(default=10, ge=0)
    """How many of a user's latest images are read."""


@per_network
def sparse_features(network: Network) -> dict[str, Sparse]:
    """A TF-IDF matrix for each input that the data has, over the features that two or more users share."""
    posts, users, graph = network.posts, len(network), undirected(network)
    matrices = {
        "words": _tfidf(count_ngrams(user_tokens(network).numbers, 1, 2)),
        "characters": _tfidf(count_ngrams(code_points(network.texts, normalise), 3, 5)),
        # As typed: capitals, punctuation and the script are habits too.
        "style": _tfidf(count_ngrams(code_points(network.texts), 1, 3)),
        "name": _tfidf(count_ngrams(code_points(([name] for name in network.names), normalise), 1, 4)),
        "neighbours": _tfidf(csr_array(graph.sign() + eye_array(users))),
        "items": _tfidf(count_pairs(posts.user, posts.item, (users, posts.item.max(initial=-1) + 1))),
        "hours": _tfidf(_count_posts(network, posts.time // _HOUR % 24, posts.time // _DAY % 7)),
    }
    return {name: matrix for name, matrix in matrices.items() if matrix.nnz}


@per_network
def dense_features(network: Network, settings: FeatureSettings, seed: int) -> list[UserRows]:
    """Each embedding twice: as it is, and through a Gaussian kernel."""
    embeddings = _text_embeddings(network, settings, seed)
    if network.follows.nnz:
        embeddings.append(deepwalk_vectors(network, WalkSettings(), seed))
        embeddings.append(line_vectors(network, EdgeSettings(), seed))
    if settings.images and (network.posts.image != "").any():
        embeddings.append(_mean_image(network, settings))
    embeddings = [vectors for vectors in embeddings if vectors.std(axis=0).any()]
    plain: list[UserRows] = [vectors.__getitem__ for vectors in embeddings]
    return plain + [_nystroem(network, vectors, seed) for vectors in embeddings]


def _text_embeddings(network: Network, settings: FeatureSettings, seed: int) -> list[Floats]:
    """LSA, doc2vec, and the TF-IDF-weighted sum of a sentence encoder's word vectors."""
    tokens = user_tokens(network)
    counts = tokens.numbers.counts(len(tokens.vocabulary))
    frequencies = counts.sign().sum(axis=0)
    common = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies > 1)]
    if not len(common):
        return []
    left, singular_values, _ = randomized_svd(_tfidf(counts), _LSA_DIMENSIONS, n_iter=3, random_state=seed)
    common, words = common[:_ENCODED_WORDS], list(tokens.vocabulary)
    encoded = SentenceEncoder(settings, network.posts.text)([words[word] for word in common])
    return [
        left * singular_values,
        paragraph_vectors(network, ParagraphSettings(), seed),
        normalize(_tfidf(counts[:, common]) @ normalize(encoded - encoded.mean(axis=0))),
    ]


def _mean_image(network: Network, settings: FeatureSettings) -> Floats:
    images = image_embeddings(network, settings.image_encoder_args(), settings.images, False)
    with torch_context(settings, 0):
        images.add(network, np.arange(len(network)))
        means: Floats = images.means([images.rows[user] for user in range(len(network))]).numpy()
    has_any = np.asarray(means.any(axis=1))
    # A user without images is then average, and not far from everyone.
    return np.where(has_any[:, None], means - means.sum(axis=0) / max(has_any.sum(), 1), 0)


def _nystroem(network: Network, vectors: Floats, seed: int) -> UserRows:
    """Nyström's features for the kernel exp(cosine - 1), with labelled users as its landmarks."""
    labelled = np.flatnonzero(network.labelled)
    mean = vectors[labelled].mean(axis=0, dtype=float)
    landmarks = normalize(vectors[labelled[permutation(len(labelled), seed)[:_LANDMARKS]]] - mean)
    values, axes = np.linalg.eigh(np.exp(landmarks @ landmarks.T - 1))
    kept = values > 1e-6 * values[-1]
    whitening = axes[:, kept] / np.sqrt(values[kept])
    # Computed on demand, since most of a graph's users are never scored.
    return lambda users: np.exp(normalize(vectors[users] - mean) @ landmarks.T - 1) @ whitening


def _count_posts(network: Network, *keys: Floats) -> Sparse:
    """For each key, a column for each of its values, which counts the user's posts with that value."""
    blocks: list[Any] = []
    for key in keys:
        known = ~np.isnan(key)
        values, column = np.unique(key[known], return_inverse=True)
        blocks.append(count_pairs(network.posts.user[known], column, (len(network), len(values))))
    return csr_array(hstack(blocks))


def _tfidf(counts: Sparse) -> Sparse:
    return joined_tfidf([counts.astype(np.float32, copy=False)], np.arange(counts.shape[0]), 2)
