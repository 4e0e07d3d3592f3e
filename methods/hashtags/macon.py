from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.arrays import Ints, Ragged
from socialbench.papers import Paper
from socialbench.settings import Search

from ..parts.lists import columns_of
from ..parts.neural.groups import Groups, distinct
from ..parts.neural.layers import Attention, Bag, masked_softmax
from ..parts.tagging.history import Earlier
from ..parts.tagging.reading import Read
from ..parts.tagging.tagger import MultimodalSettings, Tagged, Tagger, TagModel, surprise

_JUDGE_WIDTH = 64


class MaconSettings(MultimodalSettings):
    memory: Annotated[int, Search(1, 10)] = Field(default=3, ge=0, le=1000)
    """How many of the user's earlier posts are remembered."""


class Parallel(nn.Module):
    """Co-attention in which each modality sees the other through one matrix of word-region affinities."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.affinity = nn.Linear(width, width, bias=False)
        self.of_words, self.of_regions = (nn.Linear(width, _JUDGE_WIDTH, bias=False) for _ in range(2))
        self.judge_words, self.judge_regions = (nn.Linear(_JUDGE_WIDTH, 1) for _ in range(2))

    def forward(self, words: Bag, regions: Bag) -> Tensor:
        affinity = (self.affinity(words.vectors) @ regions.vectors.mT).tanh()
        text, image = self.of_words(words.vectors), self.of_regions(regions.vectors)
        of_words = self.judge_words((text + affinity @ image).tanh())[..., 0]
        of_regions = self.judge_regions((image + affinity.mT @ text).tanh())[..., 0]
        return words.weighted(masked_softmax(of_words, words.mask)) + regions.weighted(
            masked_softmax(of_regions, regions.mask)
        )


class Network(TagModel):
    def __init__(self, tagged: Tagged, settings: MaconSettings) -> None:
        super().__init__(tagged)
        width = settings.hidden
        self.states, self.regions, self.attend = tagged.states(), tagged.regions(), Parallel(width)
        self.tag_vectors = nn.Parameter(0.3 * torch.randn(tagged.tags.shape[1], width))
        self.over_tags, self.similarity = Attention(width), nn.Linear(width, 1)
        self.classify = tagged.classifier(2 * width)
        self.earlier = Earlier(tagged.posts, settings.memory)

    def loss(self, rows: Ints) -> Tensor:
        return surprise(self(self.tagged.posts.take(rows), rows), columns_of(self.tagged.tags[rows]))

    def forward(self, posts: Read, rows: Ints | None = None) -> Tensor:
        content = self._content(posts)
        habit = self._habit(content, self.earlier(posts, rows))
        logits: Tensor = self.classify(torch.cat([content, habit], dim=1))
        return logits

    def _content(self, posts: Read) -> Tensor:
        content: Tensor = self.attend(self.states(posts), self.regions(posts))
        return content

    def _habit(self, content: Tensor, earlier: Ragged) -> Tensor:
        """The remembered posts' tags, weighted by how like the new post each is."""
        rows, (lists,) = distinct(earlier)
        if not len(rows):
            return torch.zeros_like(content)
        tags, memory = (
            Groups(columns_of(self.tagged.tags[rows]), content.device),
            Groups(lists, content.device),
        )
        used = tags.sum(self.tag_vectors, tags.softmax(self.over_tags.scores(tags.each(self.tag_vectors))))
        pairs = content.index_select(0, memory.owners) * memory.each(
            self._content(self.tagged.posts.take(rows))
        )
        return memory.sum(used, memory.softmax(self.similarity(pairs.tanh())[:, 0]))


class Macon(Tagger[Network]):
    """Parallel co-attention over words and regions gives the post's content. The tags of the user's earlier
    posts, weighted by those posts' likeness to it, give their habit. Both go to a softmax. A new user has no
    habit.

    Departure: the memory is the user's latest training posts, and a random sample only where most have no
    time.
    """

    settings: MaconSettings
    input_kinds = ("text", "images")
    papers = (
        Paper(
            "Hashtag Recommendation for Photo Sharing Services",
            ("Zhang, Suwei", "Yao, Yuan", "Xu, Feng", "Tong, Hanghang", "Yan, Xiaohui", "Lu, Jian"),
            2019,
            conference="Proceedings of the AAAI Conference on Artificial Intelligence",
            doi="10.1609/aaai.v33i01.33015805",
        ),
    )

    def build(self, tagged: Tagged) -> Network:
        return Network(tagged, self.settings)
