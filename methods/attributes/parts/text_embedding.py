"""Learning vectors of words or of paragraphs, with hierarchical softmax as in the source."""

from importlib import metadata
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from socialbench.cache.digests import digest_arrays
from socialbench.cache.representations import cached_vectors
from socialbench.core.arrays import Floats, Ints, Ragged
from socialbench.core.settings import Search, Settings
from socialbench.problems.attributes import Network
from socialbench.registry.extras import needs_extra

from ...parts.kernels.sampling import new_state
from ...parts.kernels.simd import zero_matrix
from .kernels.huffman import huffman_tree
from .kernels.sgd import batches_per_epoch, random_vectors, run_sgd
from .kernels.word2vec import fit_texts
from .per_network import per_network
from .user_tokens import frequent_words

Model: TypeAlias = Literal["cbow", "bag-of-words", "memory"]

# word2vec's own first learning rate, and the share of the text above which a word is subsampled.
_RATE, _SUBSAMPLE = 0.025, 1e-3


class TextEmbeddingSettings(Settings):
    dimensions: Annotated[int, Search(50, 300, log=True)] = Field(default=100, ge=1, le=4096)
    """The length of a vector."""
    window: Annotated[int, Search(2, 10)] = Field(default=5, ge=1, le=10_000)
    """The farthest that a context reaches on either side."""
    epochs: Annotated[int, Search(2, 30, log=True)] = Field(default=5, ge=1)
    """Passes over the text."""
    min_count: Annotated[int, Search(1, 20, log=True)] = Field(default=5, ge=1)
    """Rarer tokens are left out."""
    threads: int = Field(default=1, ge=1, le=1024)
    """More threads are faster, but only one repeats exactly."""
    library: Annotated[Literal["numba", "gensim"], needs_extra("gensim", "library=gensim")] = "numba"
    """What trains the vectors. gensim is slower, and needs the extra of that name."""


def cache_key(network: Network, settings: TextEmbeddingSettings, seed: int) -> list[object]:
    texts = digest_arrays([network.posts.user, network.posts.text, np.array([len(network)])])
    return [texts, settings.model_dump(), seed, metadata.version(settings.library)]


def embed_text(
    texts: Ragged, counts: Ints, model: Model, settings: TextEmbeddingSettings, seed: int
) -> Floats:
    """A vector for each word under CBOW, and otherwise for each text, with zeros for an empty one."""
    rows, lengths = len(counts) if model == "cbow" else len(texts), np.diff(texts.offsets)
    # Hierarchical softmax needs two words to choose between.
    if len(counts) < 2:
        return np.zeros((rows, settings.dimensions), np.float32)
    if settings.library == "gensim":
        from .gensim_embedding import embed_with_gensim

        return embed_with_gensim(texts, rows, model, settings, seed)
    paragraphs = np.full(len(texts), -1) if model == "cbow" else len(counts) + np.arange(len(texts))
    inputs = random_vectors(max(len(counts), paragraphs[-1] + 1), settings.dimensions, seed)
    outputs, tree = zero_matrix(len(counts), settings.dimensions), huffman_tree(counts.astype(float))
    ratio = _SUBSAMPLE * counts.sum() / counts
    keep_rate, window = np.sqrt(ratio) + ratio, 0 if model == "bag-of-words" else settings.window
    parts = batches_per_epoch(len(texts.values), settings.epochs)
    bounds = np.unique(np.searchsorted(texts.offsets, np.linspace(0, len(texts.values), parts + 1)))

    def train(batch: int, rate: float) -> None:
        first, stop = bounds[batch % (len(bounds) - 1) :][:2]
        batch_texts = texts.values, texts.offsets[first : stop + 1], paragraphs[first:stop]
        fit_texts(inputs, outputs, tree, keep_rate, *batch_texts, window, rate, new_state(seed, batch))

    run_sgd(train, settings.epochs * (len(bounds) - 1), _RATE, settings.threads, inputs)
    vectors = inputs[-rows:, : settings.dimensions]
    if model != "cbow":
        vectors[lengths == 0] = 0
    return vectors


class ParagraphSettings(TextEmbeddingSettings):
    epochs: Annotated[int, Search(2, 30, log=True)] = Field(default=15, ge=1)
    """Passes over the text."""
    model: Literal["bag-of-words", "memory"] = "bag-of-words"
    """The user's vector predicts their words alone, so the window is not used; or, as in the source, it
    joins each CBOW context."""


@per_network
def paragraph_vectors(network: Network, settings: ParagraphSettings, seed: int) -> Floats:
    def compute() -> Floats:
        words = frequent_words(network, settings.min_count)
        return embed_text(words.by_user, words.counts, settings.model, settings, seed)

    return cached_vectors(compute, cache_key(network, settings, seed))
