from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array, eye_array
from torch import Tensor, nn

from socialbench.arrays import Floats, Ints, Sparse, count_pairs, divide
from socialbench.papers import Paper

from ..parts.tag_counts import together
from ..parts.tagging.history import History
from ..parts.tagging.matching import Matcher
from ..parts.tagging.reading import Read, VideoSettings
from ..parts.tagging.sequences import Frames, Sounds, Standard, Summary
from ..parts.tagging.tag_graphs import Spread, TagWords, nearest_tags, strongest, symmetric
from ..parts.tagging.tagger import PersonalTagger, Tagged, TaggerSettings

_PRIORITIES = {"composition": 0.4, "hierarchy": 0.3, "similarity": 0.2, "co-occurrence": 0.1}
_LINKS_A_TAG, _LEAST_COSINE, _SUBSUMED, _MATCH_WIDTH = 5, 0.6, 0.8, 32


class V2htSettings(VideoSettings, TaggerSettings):
    propagate: bool = True
    """Whether tags share through their relations. false is the paper's ablation without propagation."""


def relations(
    names: tuple[str, ...], words: list[list[str]], vectors: Floats, tags: Sparse
) -> dict[str, Sparse]:
    """Each is tags by tags."""
    number = {name: place for place, name in enumerate(names)}
    parts = [(tag, number.get(word, -1)) for tag, own in enumerate(words) if len(own) > 1 for word in own]
    whole, part = np.array(parts, np.int64).reshape(-1, 2).T
    uses, both = tags.sum(axis=0), together(tags)
    given = csr_array(diags_array(divide(1, uses, 0.0)) @ both).tocoo()
    is_below = (
        (given.data >= _SUBSUMED) & (uses[given.row] > 1) & (uses[given.col] * _SUBSUMED > uses[given.row])
    )
    return {
        "composition": count_pairs(whole, part, both.shape),
        "hierarchy": count_pairs(
            given.row[is_below].astype(np.int64), given.col[is_below].astype(np.int64), both.shape
        ),
        "similarity": nearest_tags(vectors, _LINKS_A_TAG, _LEAST_COSINE),
        "co-occurrence": strongest(csr_array(both * (both > 1)), _LINKS_A_TAG),
    }


def tag_graph(related: dict[str, Sparse]) -> Sparse:
    """A pair weighs as the first of its relations."""
    links = csr_array(eye_array(related["similarity"].shape[0]))
    for name, own in related.items():
        links = csr_array(links.maximum(_PRIORITIES[name] * (own + own.T).sign()))
    return symmetric(links)


class Network(Matcher):
    def __init__(self, tagged: Tagged, settings: V2htSettings) -> None:
        super().__init__(tagged)
        width, posts, problem, dropout = settings.hidden, tagged.posts, tagged.problem, settings.dropout
        self.tag_words, self.convolve = TagWords(problem, settings), nn.Linear(settings.dimensions, width)
        related = relations(
            problem.tags, self.tag_words.of_tag, self.tag_words().detach().numpy(), tagged.tags
        )
        self._spread = Spread(tag_graph(related)) if settings.propagate else None
        self.modalities = nn.ModuleList(
            [
                Summary(tagged.words(), settings.dimensions, width),
                Summary(Frames(posts, width, dropout), width, width),
                Summary(Sounds(posts, width, dropout), width, width),
            ]
        )
        frames = posts.frames.counts(len(posts.whole_images))
        looks = divide(frames @ posts.whole_images.numpy(), frames.sum(axis=1)[:, None], 0.0)
        self._looks, self._used = (History(posts, own) for own in (looks, tagged.tags))
        self.looks = Standard(torch.tensor(looks), width, dropout)
        self.user = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.judge = nn.Sequential(nn.Linear(width, _MATCH_WIDTH), nn.ReLU(), nn.Linear(_MATCH_WIDTH, 1))
        self.dropout = nn.Dropout(dropout)

    def shared(self, hidden: Ints | None) -> tuple[Tensor, Any]:
        vectors = self.tag_words()
        tags = self.convolve(self._spread(vectors) if self._spread else vectors).tanh()
        return tags, tags

    def encode(self, posts: Read, rows: Ints | None, shared: Any) -> Tensor:
        video = torch.stack([modality(posts) for modality in self.modalities]).sum(dim=0)
        looks, used = (history(posts, rows, video.device) for history in (self._looks, self._used))
        user = self.user(torch.cat([self.looks(looks), used @ shared], dim=1))
        encoded: Tensor = self.dropout(torch.stack([user, video], dim=1))
        return encoded

    def match(self, posts: Tensor, tags: Tensor) -> Tensor:
        """Bi-interaction: the sum of the products of each two of user, video and tag."""
        user, video = posts[:, 0, None], posts[:, 1, None]
        pooled = user * video + (user + video) * tags
        scores: Tensor = self.judge(pooled)[..., 0] + pooled.sum(dim=-1) / pooled.shape[-1] ** 0.25
        return scores


class V2ht(PersonalTagger[Network]):
    """A graph convolution spreads tag vectors over four relations, so that rare tags learn from common ones.
    An LSTM under attention reads each of words, frames and sound. A user is their earlier posts' frames and
    tags. Bi-interaction pools user, video and tag, and a network scores that.

    Departures: a tag is below another if nearly all its posts have that one too, where the paper has WordNet.
    Attention is not guided by the tag. Sound is mel features. The pooled sum is added to the score, and the
    loss is a sampled softmax.
    """

    settings: V2htSettings
    input_kinds = ("text", "images", "videos", "users")
    papers = (
        Paper(
            "Long-tail Hashtag Recommendation for Micro-videos with Graph Convolutional Network",
            ("Li, Mengmeng", "Gan, Tian", "Liu, Meng", "Cheng, Zhiyong", "Yin, Jianhua", "Nie, Liqiang"),
            2019,
            conference="Proceedings of the 28th ACM International Conference on Information and "
            "Knowledge Management",
            doi="10.1145/3357384.3357912",
        ),
    )

    def build(self, tagged: Tagged) -> Network:
        return Network(tagged, self.settings)
