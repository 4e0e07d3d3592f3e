"""Users' latest texts as trainable word vectors, for methods that read a post word by word."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ints, Ragged, Texts
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem, Network

from ....parts.encoders.defaults import SENTENCES
from ....parts.encoders.frozen import TextEncoder
from ....parts.encoders.settings import EncoderArgs
from ....parts.neural.groups import Groups
from ....parts.neural.layers import pad
from ....parts.neural.word_table import reduce_by_pca
from ..per_network import per_network
from ..user_tokens import END_OF_POST, user_tokens
from .inputs import Input, Means, TextInputSettings, choose_encoder, distinct_posts, kept_lists

_UNKNOWN = 0
_MIN_USERS = 2


class WordSettings(TextInputSettings):
    words: int = Field(default=64, ge=1, le=10_000)
    """How many words of each post are read."""
    vocabulary: int = Field(default=20_000, ge=1)
    """The most words that get a vector: those that the most training users have written."""
    dimensions: Annotated[int, Search(32, 300, log=True)] = Field(default=64, ge=1, le=4096)
    """The length of a word vector. It starts as the text encoder's vector for the word, reduced by PCA."""


class WordInput(Input):
    """`encoder` gives `width` features for each post, from word vectors and each post's rows of them."""

    def __init__(
        self, problem: AttributeProblem, settings: WordSettings, encoder: nn.Module, width: int
    ) -> None:
        super().__init__(settings)
        self.encoder, self.width = encoder, width
        self._posts, self._of_user = _latest_posts(problem.network, settings.texts, settings.words)
        names = np.array(list(user_tokens(problem.network).vocabulary), object)
        written = [np.unique(self._posts.take(self._of_user[user]).values) for user in problem.train]
        writers = np.bincount(np.concatenate(written), minlength=len(names))
        common = np.flatnonzero(writers >= _MIN_USERS)
        known = common[np.lexsort((names[common], -writers[common]))][: settings.vocabulary]
        self._number = np.full(len(names), _UNKNOWN)
        self._number[known] = np.arange(len(known)) + 1
        start = torch.zeros(len(known) + 1, settings.dimensions)
        if len(known):
            model = choose_encoder(problem, settings, settings.text_encoder, SENTENCES)
            vectors = _word_vectors(problem.network, model)(names[known])
            start[1:] = reduce_by_pca(vectors, settings.dimensions, vectors)
        self.table = nn.Parameter(start)

    def mean_vectors(self, users: Ints) -> Floats:
        table = self.table.detach().cpu().numpy()
        words = (self._number[self._posts.take(self._of_user[user]).values] for user in users)
        return np.stack([table[rows].sum(axis=0) / max(len(rows), 1) for rows in words])

    def forward(self, users: Ints) -> Means:
        device = self.table.device
        posts = pad([self._of_user[user] for user in users], -1)
        is_kept = self.drop_posts(posts >= 0)
        present = torch.from_numpy(is_kept.any(axis=1)).to(device)
        # A post that several users share is read once, and so is a word that several posts share.
        distinct, rows = distinct_posts(posts, is_kept)
        if not len(distinct):
            return Means(torch.zeros(len(users), self.width, device=device), present)
        tokens = self._posts.take(distinct)
        positions, words = pd.factorize(self._number[tokens.values])
        vectors = self.table.index_select(0, torch.from_numpy(words).to(device))
        features = self.encoder(vectors, Ragged(positions, tokens.offsets))
        return Means(Groups(kept_lists(rows, is_kept), device).mean(features) * self.scale, present)


@per_network
def _latest_posts(network: Network, count: int, longest: int) -> tuple[Ragged, list[Ints]]:
    """The distinct posts as token numbers, shortest first; and each user's positions among them."""
    numbers, by_user = user_tokens(network).numbers, []
    for user in range(len(network)):
        posts = np.split(numbers[user], np.flatnonzero(numbers[user] == END_OF_POST) + 1)
        by_user.append([post[:-1][:longest].tobytes() for post in posts if len(post) > 1][-count:])
    distinct = sorted(dict.fromkeys(post for posts in by_user for post in posts), key=len)
    position = {post: number for number, post in enumerate(distinct)}
    values = np.frombuffer(b"".join(distinct), np.int64)
    posts_of = [np.array([position[post] for post in posts], np.int64) for posts in by_user]
    return Ragged(values, np.cumsum([0, *map(len, distinct)]) // values.itemsize), posts_of


@per_network
def _word_vectors(_network: Network, model: EncoderArgs) -> Callable[[Texts], Tensor]:
    encoder = TextEncoder(*model)
    known: dict[str, Floats] = {}

    def look_up(words: Texts) -> Tensor:
        if new := [word for word in words if word not in known]:
            known.update(zip(new, encoder.encode(new), strict=True))
        return torch.from_numpy(np.stack([known[word] for word in words]))

    return look_up
