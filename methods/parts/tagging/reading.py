"""From posts to numbered words and frozen image regions."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import torch
from pydantic import Field
from sklearn.utils import gen_batches
from torch import Tensor, nn

from socialbench.arrays import Floats, Ints, Ragged, Texts
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts

from ..encoders.defaults import RESNET
from ..encoders.frozen import ImageEncoder
from ..encoders.images import View, inspect
from ..lists import ragged
from ..neural.devices import choose_device, choose_precision
from ..neural.inputs import EncoderSettings
from ..neural.word_table import Dimensions, WordTableSettings, pretrained_vectors
from ..post_vectors import post_words

_IMAGES_A_PASS = 512


class TextSettings(WordTableSettings):
    dimensions: Dimensions = 128
    words: int = Field(default=48, ge=1, le=1000)
    """How many known words of each post are read."""
    vocabulary: int = Field(default=30_000, ge=1)
    """The most words that get a vector: those that the most training posts have."""


class RegionSettings(EncoderSettings):
    image_encoder: str | None = Field(default=None, min_length=1)
    """A timm model's name on the Hugging Face hub, or its folder. The default is ResNet-18, and the papers
    have timm/vgg16.tv_in1k.
    """
    grid: int = Field(default=4, ge=1, le=32)
    """The backbone's regions are pooled to at most this many on a side. The papers have 7."""


@dataclass(frozen=True, eq=False)
class Read:
    """Posts, ready for a model."""

    words: Ragged
    image: Ints
    """A row of `regions`, or -1."""
    regions: Tensor
    """Images by regions by features, on the CPU."""
    user: Ints
    time: Floats

    def __len__(self) -> int:
        return len(self.user)

    def take(self, rows: Ints) -> Self:
        return type(self)(
            self.words.take(rows), self.image[rows], self.regions, self.user[rows], self.time[rows]
        )


class Reader:
    """It has no tag in it, so one serves a problem and its inner splits."""

    def __init__(self, problem: HashtagProblem, text: TextSettings, images: RegionSettings | None) -> None:
        self._longest, self._read_media = text.words, problem.read_media
        self._encoder = None
        if images and (problem.train.image != "").any():
            device, self._grid = choose_device(images.device), images.grid
            name = images.image_encoder or RESNET["other"]
            self._encoder = ImageEncoder(name, device, choose_precision(images.precision, device))
        posts_with = Counter(chain.from_iterable(set(post_words(own)) for own in problem.train.text))
        words = sorted(posts_with, key=lambda word: (-posts_with[word], word))[: text.vocabulary]
        self._numbers = {word: number for number, word in enumerate(words)}
        self.pretrained = pretrained_vectors(words, problem.train.text, text)

    def __call__(self, posts: Posts) -> Read:
        known = self._numbers
        words = [
            [known[word] for word in post_words(text) if word in known][: self._longest]
            for text in posts.text
        ]
        return Read(ragged(words), *self._images(posts.image), posts.user, posts.time)

    def _images(self, keys: Texts) -> tuple[Ints, Tensor]:
        distinct = sorted(set(keys) - {""}) if self._encoder else []
        facts = inspect(distinct, self._read_media) if distinct else []
        views = [View(key) for key, own in zip(distinct, facts, strict=True) if own.width]
        if not (views and self._encoder):
            return np.full(len(keys), -1), torch.zeros(0, 0, 0)
        parts = (
            self._encoder.regions(views[some], self._read_media)
            for some in gen_batches(len(views), _IMAGES_A_PASS)
        )
        row = {view.key: number for number, view in enumerate(views)}
        return np.array([row.get(key, -1) for key in keys]), torch.cat([self._pooled(part) for part in parts])

    def _pooled(self, regions: Floats) -> Tensor:
        found, side = torch.from_numpy(regions), math.isqrt(regions.shape[1])
        if side**2 == regions.shape[1] and side > self._grid:
            found = (
                nn.functional.adaptive_avg_pool2d(torch.unflatten(found.mT, 2, (side, side)), self._grid)
                .flatten(2)
                .mT
            )
        return found.contiguous().half()
