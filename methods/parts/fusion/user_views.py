"""Every way in which fusion describes a user. No label is used, so the folds of a run share them."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, eye_array, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from socialbench.arrays import Floats, Sparse, count_pairs, shuffled
from socialbench.problems.attributes import Network
from socialbench.text.tokens import normalise

from ..edge_embedding import EdgeSettings, line_vectors
from ..graph import undirected
from ..kernels.ngrams import count_ngrams
from ..kernels.tfidf import joined_tfidf
from ..neural.devices import computing
from ..neural.moments import image_moments
from ..paragraphs import ParagraphSettings, paragraph_vectors
from ..post_encoder import Sentences
from ..sharing import per_network
from ..user_tokens import code_points, user_tokens
from ..walk_embedding import WalkSettings, deepwalk_vectors
from .encoders import FusionEncoders
from .experts import ByUser

_LATENT_DIMENSIONS = 300
_ENCODED_WORDS = 20_000
_LANDMARKS = 1000
_HOUR, _DAY = 3600, 86_400


class ViewSettings(FusionEncoders):
    images: int = Field(default=10, ge=0)
    """How many of a user's latest images are read."""


@per_network
def sparse_views(network: Network) -> dict[str, Sparse]:
    """Users by TF-IDF weights, of whatever two users share. An input that the data lacks has no view."""
    posts, users, graph = network.posts, len(network), undirected(network)
    views = {
        "words": _tfidf(count_ngrams(user_tokens(network).numbers, 1, 2)),
        "characters": _tfidf(count_ngrams(code_points(network.texts, normalise), 3, 5)),
        # As typed: capitals, punctuation and the script are habits too.
        "style": _tfidf(count_ngrams(code_points(network.texts), 1, 3)),
        "name": _tfidf(count_ngrams(code_points(([name] for name in network.names), normalise), 1, 4)),
        "neighbours": _tfidf(csr_array(graph.sign() + eye_array(users))),
        "items": _tfidf(count_pairs(posts.user, posts.item, (users, posts.item.max(initial=-1) + 1))),
        "hours": _tfidf(_posts_by(network, posts.time // _HOUR % 24, posts.time // _DAY % 7)),
    }
    return {name: view for name, view in views.items() if view.nnz}


@per_network
def dense_views(network: Network, settings: ViewSettings, seed: int) -> dict[str, ByUser]:
    """Each embedding twice: as it is, and through a Gaussian kernel."""
    views = _text_vectors(network, settings, seed)
    if network.follows.nnz:
        views["walks"] = deepwalk_vectors(network, WalkSettings(), seed)
        views["edges"] = line_vectors(network, EdgeSettings(), seed)
    if settings.images and (network.posts.image != "").any():
        views["images"] = _image_vectors(network, settings)
    views = {name: view for name, view in views.items() if view.std(axis=0).any()}
    plain: dict[str, ByUser] = {name: view.__getitem__ for name, view in views.items()}
    return plain | {f"{name}, curved": _curved(network, view, seed) for name, view in views.items()}


def _text_vectors(network: Network, settings: ViewSettings, seed: int) -> dict[str, Floats]:
    tokens = user_tokens(network)
    counts = tokens.numbers.counts(len(tokens.vocabulary))
    users_with = counts.sign().sum(axis=0)
    common = np.argsort(-users_with, kind="stable")[: np.count_nonzero(users_with > 1)]
    if not len(common):
        return {}
    left, strengths, _ = randomized_svd(_tfidf(counts), _LATENT_DIMENSIONS, n_iter=3, random_state=seed)
    common, words = common[:_ENCODED_WORDS], list(tokens.vocabulary)
    meanings = Sentences(settings, network.posts.text)([words[word] for word in common])
    return {
        "latent words": left * strengths,
        "paragraph": paragraph_vectors(network, ParagraphSettings(), seed),
        "meanings": normalize(_tfidf(counts[:, common]) @ normalize(meanings - meanings.mean(axis=0))),
    }


def _image_vectors(network: Network, settings: ViewSettings) -> Floats:
    moments = image_moments(network, *settings.image_model(), settings.images, False)
    with computing(settings, 0):
        moments.add(network, np.arange(len(network)))
        means: Floats = moments.means([moments.rows[user] for user in range(len(network))]).numpy()
    has_any = np.asarray(means.any(axis=1))
    # A user without images is then average, and not far from everyone.
    return np.where(has_any[:, None], means - means.sum(axis=0) / max(has_any.sum(), 1), 0)


def _curved(network: Network, vectors: Floats, seed: int) -> ByUser:
    """Nyström's features for the kernel exp(cosine - 1), with labelled users as its landmarks."""
    labelled = np.flatnonzero(network.labelled)
    mean = vectors[labelled].mean(axis=0, dtype=float)
    landmarks = normalize(vectors[labelled[shuffled(len(labelled), seed)[:_LANDMARKS]]] - mean)
    values, axes = np.linalg.eigh(np.exp(landmarks @ landmarks.T - 1))
    kept = values > 1e-6 * values[-1]
    whitening = axes[:, kept] / np.sqrt(values[kept])
    # Made when asked for, since most of a graph's users are never scored.
    return lambda users: np.exp(normalize(vectors[users] - mean) @ landmarks.T - 1) @ whitening


def _posts_by(network: Network, *keys: Floats) -> Sparse:
    """Users by the values of each key: how many of their posts have it."""
    blocks: list[Any] = []
    for key in keys:
        known = ~np.isnan(key)
        values, column = np.unique(key[known], return_inverse=True)
        blocks.append(count_pairs(network.posts.user[known], column, (len(network), len(values))))
    return csr_array(hstack(blocks))


def _tfidf(counts: Sparse) -> Sparse:
    return joined_tfidf([counts.astype(np.float32, copy=False)], np.arange(counts.shape[0]), 2)
