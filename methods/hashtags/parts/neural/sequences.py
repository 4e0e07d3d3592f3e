"""The layers that read whole images, frames and sound. Each gives zeros for a post that has none."""

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.core.arrays import Ragged

from ....parts.neural.layers import Attention, Bag
from ....parts.neural.recurrent import padded
from .features import PostFeatures
from .layers import Lstm

_ROWS_FOR_SCALE = 1000


class Projection(nn.Module):
    """Centres frozen features on a sample of the training ones, scales them, and maps them to `width`."""

    mean: Tensor
    scale: Tensor

    def __init__(self, sample: Tensor, width: int, dropout: float, per_feature: bool = False) -> None:
        """`per_feature` scales each feature on its own, for features of different units."""
        super().__init__()
        self.is_trained = len(sample) > 0
        sample = sample.float().flatten(0, -2) if self.is_trained else torch.zeros(1, 1)
        squares = (sample - sample.mean(dim=0)).square()
        self.register_buffer("mean", sample.mean(dim=0))
        variance = squares.mean(dim=0) if per_feature else squares.mean()
        self.register_buffer("scale", variance.sqrt().clamp(min=1e-3))
        self.width, self.dropout, self.project = width, nn.Dropout(dropout), nn.Linear(sample.shape[1], width)

    def forward(self, features: Tensor) -> Tensor:
        if not (self.is_trained and len(features)):
            return self.mean.new_zeros(*features.shape[:-1], self.width)
        features = ((features.to(self.mean.device, torch.float32) - self.mean) / self.scale).clamp(-10, 10)
        # One mask for all of a frame's regions, or pooling them would undo it.
        mask = self.dropout(torch.ones_like(features[:, :1] if features.ndim == 3 else features))
        projected: Tensor = self.project(features * mask).tanh()
        return projected


class FrameProjection(nn.Module):
    """Each frame's mean region, or with `by_region`, posts by frames by regions by features."""

    def __init__(self, train: PostFeatures, width: int, dropout: float, by_region: bool = False) -> None:
        super().__init__()
        self.width, self._by_region = width, by_region
        sample = self._features(train, np.unique(train.frames.values)[:_ROWS_FOR_SCALE])
        self.project = Projection(sample, width, dropout)

    def forward(self, posts: PostFeatures) -> Bag:
        return padded(self.project(self._features(posts, posts.frames.values)), posts.frames)

    def _features(self, posts: PostFeatures, rows: np.ndarray) -> Tensor:
        if not len(rows):
            return torch.zeros(0, 1, 1) if self._by_region else torch.zeros(0, 1)
        return posts.regions[rows] if self._by_region else posts.whole_images[rows]


class SoundProjection(nn.Module):
    def __init__(
        self, train: PostFeatures, width: int, dropout: float, features: slice = slice(None)
    ) -> None:
        super().__init__()
        self.width, self._features = width, features
        sample = train.sound[train.sounds.values, features]
        self.project = Projection(sample, width, dropout, per_feature=True)

    def forward(self, posts: PostFeatures) -> Bag:
        bag = padded(self.project(posts.sound[posts.sounds.values, self._features]), posts.sounds)
        return Bag(bag.vectors, bag.mask & self.project.is_trained)


class AttentiveLstm(nn.Module):
    """An LSTM over the bag that `members` gives, pooled by attention. The members' mean is added as a
    shortcut, so that a sequence of one, such as an image, gets through before anything is learnt.
    """

    def __init__(self, members: nn.Module, inputs: int, width: int, bidirectional: bool = False) -> None:
        super().__init__()
        self.members, self.width, self.attend = members, width, Attention(width)
        self.lstm = Lstm(inputs, width, bidirectional)
        self.shortcut = nn.Identity() if inputs == width else nn.Linear(inputs, width, bias=False)

    def forward(self, posts: PostFeatures) -> Tensor:
        bag: Bag = self.members(posts)
        summary: Tensor = self.shortcut(bag.mean())
        if not bag.mask.any():
            return summary
        attended: Tensor = self.attend(self.lstm.states(bag))
        return summary + attended


class ImageProjection(nn.Module):
    """The mean region of a post's image, or zeros."""

    def __init__(self, train: PostFeatures, width: int, dropout: float) -> None:
        super().__init__()
        rows = np.unique(train.image[train.image >= 0])[:_ROWS_FOR_SCALE]
        self.project = Projection(train.whole_images[rows], width, dropout)

    def forward(self, posts: PostFeatures) -> Tensor:
        present = posts.image >= 0
        lists = Ragged(posts.image[present], np.append(0, np.cumsum(present)))
        return padded(self.project(posts.whole_images[lists.values]), lists).vectors[:, 0]
