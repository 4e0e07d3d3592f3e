from typing import Any

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, softplus

from socialbench.arrays import Ints, Ragged, Sparse, count_pairs
from socialbench.papers import Paper

from ..parts.lists import columns_of
from ..parts.neural.groups import Groups
from ..parts.tagging.matching import Matcher
from ..parts.tagging.reading import Read, VideoSettings
from ..parts.tagging.sequences import Frames, Sounds
from ..parts.tagging.tagger import PersonalTagger, Tagged, TaggerSettings, passes

_SPREAD = 0.1


class GcnPhrSettings(VideoSettings, TaggerSettings):
    senders: int = Field(default=512, ge=0)
    """How many other training posts pass messages in a step. All do in scoring."""


class Messages(nn.Module):
    """What a user or tag hears: the mean of its neighbours of the other kind, and its videos, weighted by how
    well they agree with that.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ask, self.fuse = nn.Linear(width, width, bias=False), nn.Linear(2 * width, width, bias=False)

    def forward(self, own: Tensor, others: Tensor, neighbours: Sparse, videos: Tensor, has: Sparse) -> Tensor:
        heard, seen = (
            Groups(columns_of(neighbours), own.device).mean(others),
            Groups(columns_of(has), own.device),
        )
        watched = torch.zeros_like(heard)
        if has.nnz:
            agreement = seen.dots(self.ask(own + heard), videos) / own.shape[1] ** 0.5
            watched = seen.sum(videos, seen.softmax(agreement))
        fused: Tensor = own + self.fuse(torch.cat([heard, watched], dim=1))
        return fused


class Network(Matcher):
    def __init__(self, tagged: Tagged, settings: GcnPhrSettings) -> None:
        super().__init__(tagged)
        width, posts, self._senders = settings.hidden, tagged.posts, settings.senders
        self.words, self.dropout = tagged.words(), nn.Dropout(settings.dropout)
        self.frames, self.sounds = (
            Frames(posts, width, settings.dropout),
            Sounds(posts, width, settings.dropout),
        )
        self.join = nn.Linear(settings.dimensions + 2 * width, width)
        self._authors = np.unique(posts.user[posts.user >= 0])
        # The last row is that of a user whom training never had.
        self.users = nn.Parameter(torch.zeros(len(self._authors) + 1, width))
        self.tags = nn.Parameter(_SPREAD * torch.randn(tagged.tags.shape[1], width))
        self.to_users, self.to_tags = Messages(width), Messages(width)
        self.user_on_video, self.user_on_tag = nn.Linear(width, width), nn.Linear(width, width)

    def _videos(self, posts: Read) -> Tensor:
        joined: Tensor = self.join(
            torch.cat([layer(posts).mean() for layer in (self.words, self.frames, self.sounds)], dim=1)
        )
        return joined

    def _number(self, user: Ints) -> Ints:
        return np.where(np.isin(user, self._authors), np.searchsorted(self._authors, user), -1)

    def shared(self, hidden: Ints | None) -> tuple[Tensor, Any]:
        rows = np.arange(len(self.tagged.posts) if self._senders else 0)
        if hidden is not None:
            # A post's own edges would hand it its tags.
            rows = np.setdiff1d(rows, hidden)
        if not len(rows):
            return self.tags, self.users
        posted = count_pairs(
            self._number(self.tagged.posts.user[rows]), np.arange(len(rows)), (len(self.users), len(rows))
        )
        tagged, senders = csr_array(self.tagged.tags[rows].T), np.arange(len(rows))
        if hidden is not None:
            senders = np.sort(torch.randperm(len(rows))[: self._senders].numpy())
        videos = torch.cat([self._videos(some) for some in passes(self.tagged.posts.take(rows[senders]))])
        used = csr_array(posted @ tagged.T)
        users = self.to_users(self.users, self.tags, used, videos, posted[:, senders])
        return self.to_tags(self.tags, self.users, csr_array(used.T), videos, tagged[:, senders]), users

    def encode(self, posts: Read, rows: Ints | None, shared: Any) -> Tensor:
        user = shared[self._number(posts.user)]
        video = leaky_relu(self._videos(posts) + self.user_on_video(user), 0.5)
        return torch.stack([self.dropout(video), self.user_on_tag(user)], dim=1)

    def match(self, posts: Tensor, tags: Tensor) -> Tensor:
        """The user's own reading of each tag, times their own reading of the video."""
        return (leaky_relu(tags + posts[:, 1, None], 0.5) @ posts[:, 0, :, None])[..., 0]

    def ranking_loss(self, logits: Tensor, tags: Ragged) -> Tensor:
        """Each of a post's tags against each other tag, of which those that rank high weigh most."""
        is_own = logits.new_tensor(tags.counts(logits.shape[1]).toarray()) > 0
        weights = logits.detach().masked_fill(is_own, -1e4).softmax(dim=1) * ~is_own
        margins = logits[tags.owners] - logits[tags.owners, tags.values][:, None]
        return (softplus(margins) * weights[tags.owners]).sum() / len(tags)


class GcnPhr(PersonalTagger[Network]):
    """Users and tags take messages from each other, and under attention from their videos. The user then
    gives each tag and the video a vector of their own, whose product is the score. The loss is pairwise.

    Departures: there is one round of messages, from a sample of the videos while training. A video is the
    mean of its frames, of its sound's mel features and of its words. Negatives are weighted by their scores.
    """

    settings: GcnPhrSettings
    input_kinds = ("text", "images", "videos", "users")
    papers = (
        Paper(
            "Personalized Hashtag Recommendation for Micro-videos",
            ("Wei, Yinwei", "Cheng, Zhiyong", "Yu, Xuzheng", "Zhao, Zhou", "Zhu, Lei", "Nie, Liqiang"),
            2019,
            conference="Proceedings of the 27th ACM International Conference on Multimedia",
            doi="10.1145/3343031.3350858",
        ),
    )

    def build(self, tagged: Tagged) -> Network:
        return Network(tagged, self.settings)
