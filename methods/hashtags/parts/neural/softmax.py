"""The softmax over tags: in full to rank them, and over a sample to learn."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ints, Ragged, Sparse

from ....parts.neural.dropout import FastDropout

_DRAWN_TAGS = 1024


def log_counts(uses: Any) -> Tensor:
    """A first bias for each tag, under which the softmax gives its popularity."""
    return torch.tensor(np.log(uses + 0.1), dtype=torch.float32)


def cross_entropy(logits: Tensor, tags: Ragged) -> Tensor:
    """Summed over a post's tags, and averaged over the posts."""
    return -logits.log_softmax(dim=1)[tags.owners, tags.values].sum() / len(tags)


def sampled_tags(positives: Ragged, shares: Floats, drawn: int = 128) -> tuple[Ints, Floats]:
    """For a sampled softmax: a batch's tags and `drawn` random ones, and each one's log chance of that.

    Subtract it from the logit: a common tag is nearly always sampled, and must not be pushed down for it.
    """
    chosen = np.union1d(positives.values, torch.randperm(len(shares))[:drawn].numpy())
    missed = (1 - shares[chosen].clip(max=1)) ** len(positives) * max(0, 1 - drawn / len(shares))
    return chosen, np.log1p(-missed)


class TagSoftmax(nn.Module):
    """A linear layer from features to every tag's logit. Its bias starts at the tags' popularity."""

    def __init__(self, width: int, tags: Sparse, dropout: float) -> None:
        super().__init__()
        self._shares = np.asarray(tags.mean(axis=0))
        self.dropout, self.linear = FastDropout(dropout), nn.Linear(width, tags.shape[1])
        self.linear.bias.data = log_counts(tags.sum(axis=0))

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.linear(self.dropout(features))
        return logits

    def loss(self, features: Tensor, tags: Ragged, by_tag: bool = False) -> Tensor:
        """The posts' cross-entropy under a sampled softmax. `features` has a row for each post, or with
        `by_tag` for each tag of each post.
        """
        chosen, shift = sampled_tags(tags, self._shares, _DRAWN_TAGS)
        rows = torch.from_numpy(chosen).to(features.device)
        weight, bias = (part.index_select(0, rows) for part in (self.linear.weight, self.linear.bias))
        logits = nn.functional.linear(self.dropout(features), weight, bias - bias.new_tensor(shift))
        places = np.searchsorted(chosen, tags.values)
        offsets = np.arange(len(places) + 1) if by_tag else tags.offsets
        targets = Ragged(places, offsets)
        return cross_entropy(logits, targets) * (len(targets) / len(tags))
