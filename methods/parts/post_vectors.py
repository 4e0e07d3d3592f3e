"""Posts as vectors of unit length, for the plain text baselines of hashtags."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from socialbench.arrays import Texts
from socialbench.errors import DoesNotFitError
from socialbench.extras import needs_extra
from socialbench.settings import Settings
from socialbench.text.tokens import tokenise

from .word_file import read_word_vectors

Vectoriser = Callable[[Texts], Any]
"""Gives posts by features, sparse for TF-IDF and otherwise dense."""


class VectorSettings(Settings):
    vectors: Annotated[str, needs_extra("neural", "vectors=encoder")] = Field(default="tfidf", min_length=1)
    """tfidf; encoder, for a sentence encoder's vector, with the neural extra; or a file in word2vec's format,
    for the mean of the words' vectors."""


def post_words(text: str) -> list[str]:
    """Without links, which are nearly all unique."""
    return [word for word in tokenise(text) if "://" not in word]


def tfidf(texts: Texts) -> TfidfVectorizer:
    if not any(map(post_words, texts)):
        raise DoesNotFitError("no training post has a word, once its hashtags and links are taken out.")
    return TfidfVectorizer(analyzer=post_words, sublinear_tf=True, dtype=np.float32).fit(texts)


def vectoriser(texts: Texts, settings: VectorSettings) -> Vectoriser:
    if settings.vectors == "encoder":
        # Imported here, since the default needs no torch.
        from .post_encoder import PostEncoderSettings, Sentences

        return Sentences(PostEncoderSettings(), texts)
    weighting = tfidf(texts)
    if settings.vectors == "tfidf":
        transform: Vectoriser = weighting.transform
        return transform
    table = read_word_vectors(settings.vectors, weighting.get_feature_names_out().tolist())
    return lambda posts: normalize(weighting.transform(posts).sign() @ table)
