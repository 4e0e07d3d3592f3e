"""The layers that read a post. Each gives an empty bag, and so zeros, for a modality that the post lacks."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from socialbench.arrays import Floats, Ragged

from ..neural.layers import Bag, masked_softmax
from ..neural.word_table import WordTable
from .reading import Read

_IMAGES_FOR_SCALE = 1000
_WORD_GAIN = 10.0  # The words that tell a tag are often rare, and get few steps to learn in.


def padded(members: Tensor, lists: Ragged) -> Bag:
    """`members` has a row for each of the lists' values."""
    lengths = np.diff(lists.offsets)
    mask = torch.from_numpy(np.arange(max(lengths.max(), 1)) < lengths[:, None]).to(members.device)
    return Bag(members.new_zeros(*mask.shape, *members.shape[1:]).index_put((mask,), members), mask)


class Lstm(nn.LSTM):
    def __init__(self, inputs: int, width: int, both_ways: bool) -> None:
        super().__init__(
            inputs, -(-width // 2) if both_ways else width, batch_first=True, bidirectional=both_ways
        )
        self.width = width

    def states(self, bag: Bag) -> Bag:
        lengths = bag.mask.sum(dim=1).cpu().clamp(min=1)
        packed = pack_padded_sequence(bag.vectors, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self(packed)[0], batch_first=True, total_length=bag.mask.shape[1])
        return Bag(states[..., : self.width] * bag.mask[..., None], bag.mask)


class Words(nn.Module):
    def __init__(self, pretrained: Floats, train: Read, dimensions: int, dropout: float) -> None:
        super().__init__()
        self.table = WordTable(pretrained, np.unique(train.words.values), dimensions, _WORD_GAIN)
        self.width, self.dropout = dimensions, nn.Dropout(dropout)

    def forward(self, posts: Read) -> Bag:
        return padded(self.dropout(self.table(posts.words.values)), posts.words)


class States(nn.Module):
    """An LSTM's state at each word."""

    def __init__(self, words: Words, width: int, both_ways: bool = False) -> None:
        super().__init__()
        self.words, self.width = words, width
        self.lstm = Lstm(words.width, width, both_ways)

    def forward(self, posts: Read) -> Bag:
        return self.lstm.states(self.words(posts))


class Regions(nn.Module):
    """An image's regions, standardised on training images, and mapped to the text's width."""

    mean: Tensor

    def __init__(self, train: Read, width: int, dropout: float) -> None:
        super().__init__()
        sample = train.regions[np.unique(train.image[train.image >= 0])[:_IMAGES_FOR_SCALE]].float()
        self.width, self._is_trained = width, len(sample) > 0
        sample = sample if self._is_trained else torch.zeros(1, 1, 1)
        self.register_buffer("mean", sample.mean(dim=(0, 1)))
        self._scale = 1 / max(float((sample - self.mean).square().mean().sqrt()), 1e-4)
        self.project = nn.Sequential(nn.Linear(sample.shape[2], width), nn.Tanh())
        self.dropout = nn.Dropout(dropout)

    def forward(self, posts: Read) -> Bag:
        device, present = self.mean.device, (posts.image >= 0) & self._is_trained
        has = torch.from_numpy(present).to(device)
        if not present.any():
            return Bag(self.mean.new_zeros(len(posts), 1, self.width), has[:, None])
        features = (posts.regions[posts.image[present]].to(device, torch.float32) - self.mean) * self._scale
        # One mask for all of an image's regions, or pooling them would undo it.
        found = self.project(features * self.dropout(torch.ones_like(features[:, :1])))
        vectors = found.new_zeros(len(posts), *found.shape[1:]).index_put((has,), found)
        return Bag(vectors, has[:, None].expand(-1, found.shape[1]))


class Guided(nn.Module):
    """Attention over a bag, steered by a vector of the other modality."""

    def __init__(self, width: int, hidden: int = 64) -> None:
        super().__init__()
        self.look, self.guide, self.judge = (
            nn.Linear(width, hidden),
            nn.Linear(width, hidden),
            nn.Linear(hidden, 1),
        )

    def forward(self, bag: Bag, guide: Tensor) -> Tensor:
        scores = self.judge((self.look(bag.vectors) * self.guide(guide)[:, None]).tanh())[..., 0]
        return bag.weighted(masked_softmax(scores, bag.mask))


class Alternating(nn.Module):
    """The text guides attention over the regions, and their result guides attention over the words. Each
    further layer starts from the sums so far.
    """

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.over_regions = nn.ModuleList(Guided(width) for _ in range(layers))
        self.over_words = nn.ModuleList(Guided(width) for _ in range(layers))

    def forward(self, words: Bag, regions: Bag) -> tuple[Tensor, Tensor]:
        guide = words.mean()
        text = image = torch.zeros_like(guide)
        for over_regions, over_words in zip(self.over_regions, self.over_words, strict=True):
            image = image + over_regions(regions, guide)
            guide = text = text + over_words(words, image)
        return text, image
