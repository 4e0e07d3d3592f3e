"""Posts as vectors of unit length, for the plain text baselines."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Texts
from socialbench.core.settings import Settings
from socialbench.registry.extras import needs_extra

from ...parts.tfidf import tfidf_vectoriser
from ...parts.word_file import read_word_vectors

Vectoriser = Callable[[Texts], Any]
"""Gives posts by features, sparse for TF-IDF and otherwise dense."""


class VectorSettings(Settings):
    vectors: Annotated[str, needs_extra("neural", "vectors=encoder")] = Field(default="tfidf", min_length=1)
    """tfidf; encoder, for a sentence encoder's vector, with the neural extra; or a file in word2vec's format,
    for the mean of the words' vectors."""


def vectoriser(texts: Texts, settings: VectorSettings) -> Vectoriser:
    if settings.vectors == "encoder":
        # Imported here, since the default needs no torch.
        from ...parts.encoders.settings import PostEncoderSettings
        from ...parts.post_encoder import SentenceEncoder

        return SentenceEncoder(PostEncoderSettings(), texts)
    weighting = tfidf_vectoriser(texts)
    if settings.vectors == "tfidf":
        transform: Vectoriser = weighting.transform
        return transform
    table = read_word_vectors(settings.vectors, weighting.get_feature_names_out().tolist())
    return lambda posts: normalize(weighting.transform(posts).sign() @ table)
