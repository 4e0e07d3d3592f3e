"""The layers that read whole images, frames and sound. Each gives zeros for a post that has none."""

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.arrays import Ragged

from ..neural.layers import Attention, Bag
from .layers import Lstm, padded
from .reading import Read

_ROWS_FOR_SCALE = 1000


class Standard(nn.Module):
    """Centres frozen features on a sample of the training ones, scales them, and maps them to `width`."""

    mean: Tensor
    scale: Tensor

    def __init__(self, sample: Tensor, width: int, dropout: float, each_alone: bool = False) -> None:
        """`each_alone` is for features of different units."""
        super().__init__()
        self.is_trained = len(sample) > 0
        sample = sample.float().flatten(0, -2) if self.is_trained else torch.zeros(1, 1)
        squares = (sample - sample.mean(dim=0)).square()
        self.register_buffer("mean", sample.mean(dim=0))
        self.register_buffer(
            "scale", (squares.mean(dim=0) if each_alone else squares.mean()).sqrt().clamp(min=1e-3)
        )
        self.width, self.dropout, self.project = width, nn.Dropout(dropout), nn.Linear(sample.shape[1], width)

    def forward(self, features: Tensor) -> Tensor:
        if not (self.is_trained and len(features)):
            return self.mean.new_zeros(*features.shape[:-1], self.width)
        features = ((features.to(self.mean.device, torch.float32) - self.mean) / self.scale).clamp(-10, 10)
        # One mask for all of a frame's regions, or pooling them would undo it.
        mask = self.dropout(torch.ones_like(features[:, :1] if features.ndim == 3 else features))
        projected: Tensor = self.project(features * mask).tanh()
        return projected


class Frames(nn.Module):
    """Each frame's mean region, or with `by_region`, posts by frames by regions by features."""

    def __init__(self, train: Read, width: int, dropout: float, by_region: bool = False) -> None:
        super().__init__()
        self.width, self._by_region = width, by_region
        self.standard = Standard(
            self._features(train, np.unique(train.frames.values)[:_ROWS_FOR_SCALE]), width, dropout
        )

    def forward(self, posts: Read) -> Bag:
        return padded(self.standard(self._features(posts, posts.frames.values)), posts.frames)

    def _features(self, posts: Read, rows: np.ndarray) -> Tensor:
        if not len(rows):
            return torch.zeros(0, 1, 1) if self._by_region else torch.zeros(0, 1)
        return posts.regions[rows] if self._by_region else posts.whole_images[rows]


class Sounds(nn.Module):
    def __init__(self, train: Read, width: int, dropout: float, features: slice = slice(None)) -> None:
        super().__init__()
        self.width, self._features = width, features
        self.standard = Standard(train.sound[train.sounds.values, features], width, dropout, each_alone=True)

    def forward(self, posts: Read) -> Bag:
        bag = padded(self.standard(posts.sound[posts.sounds.values, self._features]), posts.sounds)
        return Bag(bag.vectors, bag.mask & self.standard.is_trained)


class Summary(nn.Module):
    """An LSTM over what `members` gives, under attention. It is added to the members' mean, which a sequence
    of one, such as an image, needs no layer to learn.
    """

    def __init__(self, members: nn.Module, inputs: int, width: int, both_ways: bool = False) -> None:
        super().__init__()
        self.members, self.width, self.attend = members, width, Attention(width)
        self.lstm = Lstm(inputs, width, both_ways)
        self.shortcut = nn.Identity() if inputs == width else nn.Linear(inputs, width, bias=False)

    def forward(self, posts: Read) -> Tensor:
        bag: Bag = self.members(posts)
        summary: Tensor = self.shortcut(bag.mean())
        if not bag.mask.any():
            return summary
        attended: Tensor = self.attend(self.lstm.states(bag))
        return summary + attended


class Picture(nn.Module):
    """The mean region of a post's image, or zeros."""

    def __init__(self, train: Read, width: int, dropout: float) -> None:
        super().__init__()
        rows = np.unique(train.image[train.image >= 0])[:_ROWS_FOR_SCALE]
        self.standard = Standard(train.whole_images[rows], width, dropout)

    def forward(self, posts: Read) -> Tensor:
        present = posts.image >= 0
        lists = Ragged(posts.image[present], np.append(0, np.cumsum(present)))
        return padded(self.standard(posts.whole_images[lists.values]), lists).vectors[:, 0]
