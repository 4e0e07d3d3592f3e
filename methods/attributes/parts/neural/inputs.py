"""Input layers, which map users' positions in the network to their posts' vectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Bools, Floats, Ints, Ragged
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem, Network

from ....parts.encoders.defaults import Choice, Language, language
from ....parts.encoders.settings import EncoderArgs, EncoderSettings
from ....parts.neural.groups import Groups
from ....parts.neural.layers import Attention, Bag, pad
from ..per_network import per_network
from .post_embeddings import PostEmbeddings, image_embeddings, text_embeddings

_STD = 0.25


class InputSettings(EncoderSettings):
    forget: Annotated[float, Search(0, 0.5)] = Field(default=0.2, ge=0, lt=1)
    """The share of a user's texts and images that each training step leaves out."""


class TextInputSettings(InputSettings):
    texts: int = Field(default=60, ge=1)
    """How many of a user's latest texts are read."""
    text_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder. The default depends on the posts' language."""


class ImageInputSettings(InputSettings):
    images: int = Field(default=10, ge=1)
    """How many of a user's latest images are read."""
    image_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder."""


class Means(NamedTuple):
    vectors: Tensor
    """Users by features. A user without posts has zeros."""
    present: Tensor


class Posts(NamedTuple):
    """A batch of users' posts. Padded, their long vectors would take most of a step to copy."""

    vectors: Tensor
    """One for each distinct post."""
    rows: Ints
    """Users by posts: positions among the vectors, or -1."""

    def bag(self, layer: Callable[[Tensor], Tensor]) -> Bag:
        """What `layer` makes of each post."""
        rows = torch.from_numpy(self.rows + 1).to(self.vectors.device)
        table = nn.functional.pad(layer(self.vectors), (0, 0, 1, 0))
        return Bag(table.index_select(0, rows.flatten()).view(*rows.shape, -1), rows > 0)

    def pooled(self, attention: Attention, unit: Ints | int = 0, units: int = 1) -> Bag:
        """Pool the posts in each of a user's `units`. `unit` has that of each post."""
        users, is_post, device = len(self.rows), self.rows >= 0, self.vectors.device
        owners = (np.arange(users)[:, None] * units + unit + np.zeros_like(self.rows))[is_post]
        sizes = np.bincount(owners, minlength=users * units)
        members = self.rows[is_post][np.argsort(owners, kind="stable")]
        groups = Groups(Ragged(members, np.append(0, sizes.cumsum())), device)
        sums = groups.sum(self.vectors, groups.softmax(groups.gather(attention.scores(self.vectors))))
        return Bag(sums.view(users, units, -1), torch.from_numpy(sizes > 0).view(users, units).to(device))


def distinct_posts(posts: Ints, is_kept: Bools) -> tuple[Ints, Ints]:
    """The kept posts, each once and in order; and `Posts.rows` for them."""
    rows = np.full(posts.shape, -1)
    distinct, rows[is_kept] = np.unique(posts[is_kept], return_inverse=True)
    return distinct, rows


def kept_lists(rows: Ints, is_kept: Bools) -> Ragged:
    return Ragged(rows[is_kept], np.append(0, is_kept.sum(axis=1).cumsum()))


class Input(nn.Module, ABC):
    """It gives `Means`. Its statistics and vocabulary come from the training users alone."""

    width: int
    scale = 1.0

    def __init__(self, settings: InputSettings) -> None:
        super().__init__()
        self._forget = settings.forget

    def precompute(self, users: Ints) -> None:
        """Encode these users' posts at once, which is faster than a batch at a time."""

    @abstractmethod
    def mean_vectors(self, users: Ints) -> Floats:
        """The mean of each training user's vectors, before any training."""

    def drop_posts(self, mask: Bools) -> Bools:
        return mask & (torch.rand(mask.shape).numpy() >= self._forget) if self.training else mask


class EmbeddingInput(Input):
    """Frozen text or image embeddings, centred and scaled. If no training user has any, none are read."""

    mean: Tensor

    def __init__(
        self, problem: AttributeProblem, settings: InputSettings, embeddings: PostEmbeddings[Any]
    ) -> None:
        super().__init__(settings)
        self.embeddings, self._network = embeddings, problem.network
        embeddings.add(problem.network, problem.train)
        users = [user for user in problem.train.tolist() if len(embeddings.rows[user])]
        means = embeddings.means([embeddings.rows[user] for user in users]) if users else torch.zeros(1, 1)
        self.is_empty, self.width = not users, means.shape[1]
        self.register_buffer("mean", means.mean(dim=0))
        self.scale = _STD / max(float((means - self.mean).square().mean().sqrt()), 1e-4)

    def precompute(self, users: Ints) -> None:
        if not self.is_empty:
            self.embeddings.add(self._network, users)

    def mean_vectors(self, users: Ints) -> Floats:
        rows = [self.embeddings.rows[user] for user in users.tolist()]
        means = self.embeddings.means(rows)[:, : self.width] - self.mean.cpu()
        return np.asarray(means.numpy() * [[len(posts) > 0] for posts in rows])

    def per_post(self, users: Ints, values: Callable[[int], Sequence[int] | Ints], padding: int) -> Ints:
        """A value for each post of each user, padded as `Posts.rows` is."""
        return pad([() if self.is_empty else values(user) for user in users.tolist()], padding)

    def forward(self, users: Ints) -> Means:
        rows, is_kept = self._rows(users)
        means = Groups(kept_lists(rows, is_kept), torch.device("cpu")).mean(self._table)
        present = torch.from_numpy(is_kept.any(axis=1)).to(self.mean.device)
        return Means(self._centred(means).mul_(present[:, None]), present)

    def posts(self, users: Ints) -> Posts:
        distinct, rows = distinct_posts(*self._rows(users))
        return Posts(self._centred(self._table.index_select(0, torch.from_numpy(distinct))), rows)

    @property
    def _table(self) -> Tensor:
        return torch.zeros(1, 1) if self.is_empty else self.embeddings.table

    def _rows(self, users: Ints) -> tuple[Ints, Bools]:
        rows = self.per_post(users, self.embeddings.rows.__getitem__, 0)
        return rows, self.drop_posts(rows > 0)

    def _centred(self, vectors: Tensor) -> Tensor:
        return vectors.to(self.mean.device).sub_(self.mean).mul_(self.scale)


def text_input(
    problem: AttributeProblem, settings: TextInputSettings, default: Choice, trim: Callable[[str], str] = str
) -> EmbeddingInput:
    model = choose_encoder(problem, settings, settings.text_encoder, default)
    return EmbeddingInput(problem, settings, text_embeddings(problem.network, model, settings.texts, trim))


def image_input(
    problem: AttributeProblem, settings: ImageInputSettings, default: Choice, cut: bool = False
) -> EmbeddingInput:
    model = choose_encoder(problem, settings, settings.image_encoder, default)
    return EmbeddingInput(problem, settings, image_embeddings(problem.network, model, settings.images, cut))


def choose_encoder(
    problem: AttributeProblem, settings: EncoderSettings, chosen: str | None, default: Choice
) -> EncoderArgs:
    """The default follows the whole network's language, so that all folds and tasks get one encoder."""
    return settings.encoder_args(chosen or default[_language(problem.network)])


@per_network
def _language(network: Network) -> Language:
    return language([text for user in np.flatnonzero(network.labelled) for text in network.texts[user]])
