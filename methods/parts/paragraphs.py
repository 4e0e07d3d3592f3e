"""One paragraph vector for each user."""

from typing import Annotated, Literal

from pydantic import Field

from socialbench.arrays import Floats
from socialbench.problems.attributes import Network
from socialbench.representations import cached_vectors
from socialbench.settings import Search

from .passages import frequent_words
from .sharing import per_network
from .text_embedding import TextEmbeddingSettings, cache_key, embed_text


class ParagraphSettings(TextEmbeddingSettings):
    epochs: Annotated[int, Search(2, 30, log=True)] = Field(default=15, ge=1)
    """Passes over the text."""
    model: Literal["bag-of-words", "memory"] = "bag-of-words"
    """The user's vector predicts their words alone, so the window is not used; or, as in the source, it
    joins each CBOW context."""


@per_network
def paragraph_vectors(network: Network, settings: ParagraphSettings, seed: int) -> Floats:
    def compute() -> Floats:
        passages = frequent_words(network, settings.min_count)
        return embed_text(passages.by_user, passages.counts, settings.model, settings, seed)

    return cached_vectors(compute, cache_key(network, settings, seed))
