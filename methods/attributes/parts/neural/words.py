"""Users' latest texts as trainable word vectors, for methods that read a post word by word."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ints, Ragged, Texts
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem, Network

from ....parts.encoders.defaults import SENTENCES
from ....parts.encoders.frozen import TextEncoder
from ....parts.encoders.settings import EncoderArgs
from ....parts.neural.layers import Bag, pad
from ....parts.neural.word_table import reduce_by_pca
from ..per_network import per_network
from ..user_tokens import END_OF_POST, user_tokens
from .inputs import Input, TextInputSettings, choose_encoder

_PADDING, _UNKNOWN = 0, 1
_MIN_USERS = 2
_POSTS_PER_BATCH = 256


class WordSettings(TextInputSettings):
    words: int = Field(default=64, ge=1, le=10_000)
    """How many words of each post are read."""
    vocabulary: int = Field(default=20_000, ge=1)
    """The most words that get a vector: those that the most training users have written."""
    dimensions: Annotated[int, Search(32, 300, log=True)] = Field(default=64, ge=1, le=4096)
    """The length of a word vector. It starts as the text encoder's vector for the word, reduced by PCA."""


class WordInput(Input):
    """A bag of the user's posts. `encoder` turns a post's word vectors into `width` features."""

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
        self._number[known] = np.arange(len(known)) + 2
        start = torch.zeros(len(known) + 2, settings.dimensions)
        if len(known):
            model = choose_encoder(problem, settings, settings.text_encoder, SENTENCES)
            vectors = _word_vectors(problem.network, model)(names[known])
            start[2:] = reduce_by_pca(vectors, settings.dimensions, vectors)
        self.embedding = nn.Embedding(len(start), settings.dimensions, padding_idx=_PADDING, _weight=start)

    def mean_vectors(self, users: Ints) -> Floats:
        table = self.embedding.weight.detach().cpu().numpy()
        words = (self._number[self._posts.take(self._of_user[user]).values] for user in users)
        return np.stack([table[rows].sum(axis=0) / max(len(rows), 1) for rows in words])

    def forward(self, users: Ints) -> Bag:
        device = self.embedding.weight.device
        posts = pad([self._of_user[user] for user in users], -1)
        posts[~self.drop_posts(torch.from_numpy(posts >= 0)).numpy()] = -1
        # A post that several users share is read once, and posts are numbered by length to spare padding.
        distinct = np.unique(posts[posts >= 0])
        features = [torch.zeros(1, self.width, device=device)]
        if len(distinct):
            batches = np.split(distinct, range(_POSTS_PER_BATCH, len(distinct), _POSTS_PER_BATCH))
            tokens = [torch.from_numpy(self._tokens(batch)).to(device) for batch in batches]
            # One look-up, since each has a gradient the size of the vocabulary.
            vectors = self.embedding(torch.cat([batch.flatten() for batch in tokens]))
            for batch, words in zip(tokens, vectors.split([batch.numel() for batch in tokens]), strict=True):
                features.append(self.encoder(Bag(words.view(*batch.shape, -1), batch != _PADDING)))
        rows = torch.from_numpy(np.searchsorted(distinct, posts, side="right")).to(device)
        return Bag(nn.functional.embedding(rows, torch.cat(features) * self.scale), rows > 0)

    def _tokens(self, posts: Ints) -> Ints:
        words = self._posts.take(posts)
        lengths = np.diff(words.offsets)
        tokens = np.full((len(posts), lengths.max()), _PADDING)
        tokens[np.arange(lengths.max()) < lengths[:, None]] = self._number[words.values]
        return tokens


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
