"""One paragraph vector for each user."""

from typing import Annotated, Literal

import numpy as np
from gensim import models
from pydantic import Field

from socialbench.arrays import Floats
from socialbench.problems.attributes import Network
from socialbench.representations import cached_vectors
from socialbench.settings import Search

from .sharing import per_network
from .text_embedding import Passages, TextEmbeddingSettings, digest_texts, gensim_options


class ParagraphSettings(TextEmbeddingSettings):
    epochs: Annotated[int, Search(2, 30, log=True)] = Field(default=15, ge=1)
    """Passes over the text."""
    model: Literal["bag-of-words", "memory"] = "bag-of-words"
    """The user's vector predicts their words alone, so the window is not used; or, as in the source, it
    joins each CBOW context."""


@per_network
def paragraph_vectors(network: Network, settings: ParagraphSettings, seed: int) -> Floats:
    def compute() -> Floats:
        vectors = np.zeros((len(network), settings.dimensions), np.float32)
        passages = Passages(network, settings.min_count)
        if len(passages.frequent) < 2:
            return vectors
        documents = [models.doc2vec.TaggedDocument(words, [str(user)]) for user, words in passages.by_user()]
        with gensim_options(settings, seed) as options:
            learnt = models.Doc2Vec(documents, dm=int(settings.model == "memory"), **options).dv
        vectors[list(map(int, learnt.index_to_key))] = learnt.vectors
        return vectors

    return cached_vectors(compute, digest_texts(network), settings.model_dump(), seed)
