"""Learning vectors of words or of paragraphs, with hierarchical softmax as in the source."""

from importlib import metadata
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from socialbench.arrays import Floats, Ints, Ragged
from socialbench.digests import digest_arrays
from socialbench.extras import needs_extra
from socialbench.problems.attributes import Network
from socialbench.settings import Search, Settings

from .kernels.descent import descend, random_vectors
from .kernels.huffman import huffman_tree
from .kernels.lanes import zero_matrix
from .kernels.passages import fit_passages
from .kernels.sampling import new_state

Model: TypeAlias = Literal["cbow", "bag-of-words", "memory"]

# word2vec's own first learning rate, and the share of the text above which a word is thinned out.
_RATE, _COMMON = 0.025, 1e-3
_TOKENS_A_BATCH = 40_000
_FEWEST_BATCHES = 100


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
    rarity = _COMMON * counts.sum() / counts
    kept, window = np.sqrt(rarity) + rarity, 0 if model == "bag-of-words" else settings.window
    # The rate falls between batches, so even a small corpus needs many.
    parts = max(len(texts.values) // _TOKENS_A_BATCH, -(-_FEWEST_BATCHES // settings.epochs))
    edges = np.unique(np.searchsorted(texts.offsets, np.linspace(0, len(texts.values), parts + 1)))

    def train(batch: int, rate: float) -> None:
        first, stop = edges[batch % (len(edges) - 1) :][:2]
        some = texts.values, texts.offsets[first : stop + 1], paragraphs[first:stop]
        fit_passages(inputs, outputs, tree, kept, *some, window, rate, new_state(seed, batch))

    descend(train, settings.epochs * (len(edges) - 1), _RATE, settings.threads, inputs)
    vectors = inputs[-rows:, : settings.dimensions]
    if model != "cbow":
        vectors[lengths == 0] = 0
    return vectors
