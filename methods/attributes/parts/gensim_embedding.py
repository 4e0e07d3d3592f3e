"""Vectors of words or of paragraphs from gensim, for comparing with work that used it."""

from collections.abc import Callable

import numpy as np
from gensim import models
from gensim.models.callbacks import CallbackAny2Vec

from socialbench.core.arrays import Floats, Ragged
from socialbench.core.progress import bar

from .text_embedding import Model, TextEmbeddingSettings

# gensim silently drops whatever follows a text's 10,000th token.
_LONGEST_TEXT = 10_000


def embed_with_gensim(
    texts: Ragged, rows: int, model: Model, settings: TextEmbeddingSettings, seed: int
) -> Floats:
    # Words as text, because gensim takes an integer key for a position.
    names = np.arange(texts.values.max() + 1).astype(str).astype(object)
    pieces = [
        models.doc2vec.TaggedDocument(names[texts[text][start : start + _LONGEST_TEXT]].tolist(), [str(text)])
        for text in range(len(texts))
        for start in range(0, len(texts[text]), _LONGEST_TEXT)
    ]
    with bar("Embedding text", settings.epochs) as advance:
        options = {
            "vector_size": settings.dimensions,
            "window": settings.window,
            "epochs": settings.epochs,
            "workers": settings.threads,
            "seed": seed,
            "min_count": 1,
            "hs": 1,
            "negative": 0,
            "callbacks": [_EpochProgress(advance)],
        }
        if model == "cbow":
            learnt = models.Word2Vec([piece.words for piece in pieces], sg=0, **options).wv
        else:
            learnt = models.Doc2Vec(pieces, dm=int(model == "memory"), **options).dv
    vectors = np.zeros((rows, settings.dimensions), np.float32)
    vectors[list(map(int, learnt.index_to_key))] = learnt.vectors
    return vectors


class _EpochProgress(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, advance: Callable[[float], None]) -> None:
        self._advance = advance

    def on_epoch_end(self, _model: object) -> None:
        self._advance(1)
