"""Models that match a post with each tag through a network, which is too costly to train on every tag."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.core.arrays import Ints, Ragged

from .features import PostFeatures
from .softmax import cross_entropy, log_counts, sampled_tags
from .tagger import TagModel, TrainingData, batches

_PAIRS_AT_ONCE = 50_000


class Matcher(TagModel):
    def __init__(self, data: TrainingData) -> None:
        super().__init__(data)
        self._uses = np.asarray(data.tags.sum(axis=0), float)
        self.bias = nn.Parameter(log_counts(self._uses))

    @abstractmethod
    def encode_tags(self, excluded: Ints | None) -> tuple[Tensor, Any]:
        """Every tag's vector, and whatever `encode` needs, made without the `excluded` training posts."""

    @abstractmethod
    def encode(self, posts: PostFeatures, rows: Ints | None, shared: Any) -> Tensor:
        """`rows` are the posts' positions, if they are training posts."""

    @abstractmethod
    def match(self, posts: Tensor, tags: Tensor) -> Tensor:
        """Posts by tags."""

    def ranking_loss(self, logits: Tensor, tags: Ragged) -> Tensor:
        return cross_entropy(logits, tags)

    def loss(self, rows: Ints) -> Tensor:
        positives = self.data.tags_of(rows)
        chosen, shift = sampled_tags(positives, self._uses / len(self.data.posts))
        tags, shared = self.encode_tags(rows)
        logits = self.match(self.encode(self.data.posts.take(rows), rows, shared), tags[chosen])
        logits = logits + self.bias[chosen] - logits.new_tensor(shift)
        return self.ranking_loss(logits, Ragged(np.searchsorted(chosen, positives.values), positives.offsets))

    def scores(self, posts: PostFeatures) -> Tensor:
        tags, shared = self.encode_tags(None)
        encoded = torch.cat([self.encode(batch, None, shared) for batch in batches(posts)])
        parts = torch.split(encoded, max(1, _PAIRS_AT_ONCE // len(tags)))
        return torch.cat([(self.match(batch, tags) + self.bias).cpu() for batch in parts])
