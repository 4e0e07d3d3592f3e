"""Layers that several methods use. Each gives zeros for a row whose members are all masked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.core.arrays import Ints


class Bag(NamedTuple):
    """A batch of sets of vectors, padded to one size."""

    vectors: Tensor
    """Rows by members by features."""
    mask: Tensor
    """Rows by members: True where there is one."""

    @property
    def present(self) -> Tensor:
        return self.mask.any(dim=-1)

    def mean(self) -> Tensor:
        return self.weighted(self.mask / self.mask.sum(dim=-1, keepdim=True).clamp(min=1))

    def maximum(self) -> Tensor:
        masked = self.vectors.masked_fill(~self.mask[..., None], -1e4)
        return masked.max(dim=-2).values * self.present[..., None]

    def weighted(self, weights: Tensor) -> Tensor:
        return (weights.unsqueeze(-2) @ self.vectors).squeeze(-2)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, scores, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask


class Attention(nn.Module):
    """Additive attention, which pools a bag into one vector. It starts as the mean."""

    def __init__(self, width: int, hidden: int = 32) -> None:
        super().__init__()
        self.project, self.query = nn.Linear(width, hidden), nn.Linear(hidden, 1, bias=False)
        nn.init.zeros_(self.query.weight)

    def scores(self, vectors: Tensor) -> Tensor:
        # Unscaled, it soon picks out single members of the training bags, and overfits.
        scores: Tensor = self.query(self.project(vectors).tanh()).squeeze(-1) / self.query.in_features**0.5
        return scores

    def forward(self, bag: Bag) -> Tensor:
        return bag.weighted(masked_softmax(self.scores(bag.vectors), bag.mask))


class SelfAttention(nn.Module):
    """Scaled dot-product attention among a bag's members, added to each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * width)

    def forward(self, bag: Bag) -> Bag:
        query, key, value = self.project(bag.vectors).chunk(3, dim=-1)
        weights = masked_softmax(query @ key.mT / query.shape[-1] ** 0.5, bag.mask.unsqueeze(-2))
        return Bag((bag.vectors + weights @ value) * bag.mask[..., None], bag.mask)

    def mean(self, bag: Bag) -> Tensor:
        """The mean of what `forward` gives, with one projection of each member instead of three."""
        (query, key, value), biases = self.project.weight.chunk(3), self.project.bias.chunk(3)
        # The keys' bias adds the same to all of a member's scores.
        key = key / len(key) ** 0.5
        probes = nn.functional.linear(bag.vectors, key.T @ query, biases[0] @ key)
        weights = masked_softmax(probes @ bag.vectors.mT, bag.mask.unsqueeze(-2))
        attended = bag.weighted(Bag(weights, bag.mask).mean())
        return bag.mean() + nn.functional.linear(attended, value, biases[2]) * bag.present[..., None]


def dense(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.ReLU())


def mlp(inputs: int, hidden: int, classes: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(dense(inputs, hidden, dropout), nn.Dropout(dropout), nn.Linear(hidden, classes))


def pad(lists: Sequence[Sequence[int] | Ints], padding: int) -> Ints:
    """The lists as a matrix, at least one column wide, so that a batch of empty users keeps its shape."""
    padded = np.full((len(lists), max([1, *map(len, lists)])), padding, np.int64)
    for row, values in zip(padded, lists, strict=True):
        row[: len(values)] = values
    return padded
