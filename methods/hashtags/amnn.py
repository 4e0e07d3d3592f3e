from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Ints, Ragged
from socialbench.core.papers import Paper
from socialbench.core.settings import Search

from ..parts.neural.layers import Attention, pad
from ..parts.neural.training import Epochs
from .parts.neural.features import PostFeatures
from .parts.neural.tagger import MultimodalSettings, Tagger, TagModel, TrainingData


class AmnnSettings(MultimodalSettings):
    epochs: Epochs = 9
    steps: Annotated[int, Search(3, 12)] = Field(default=6, ge=1, le=100)
    """The most tags of a post that are learnt or written."""


class AmnnModel(TagModel):
    def __init__(self, data: TrainingData, settings: AmnnSettings) -> None:
        super().__init__(data)
        width, self._steps, self._end = settings.hidden, settings.steps, data.tags.shape[1]
        self.states, self.regions = data.states(bidirectional=True), data.regions()
        self.over_words, self.over_regions = Attention(width), Attention(width)
        # The last row opens a sequence.
        self.previous = nn.Parameter(0.1 * torch.randn(self._end + 1, width))
        self.decoder = nn.GRU(2 * width, width, batch_first=True)
        self.classify, self.stop = data.classifier(width), nn.Linear(width, 1)
        tags = Ragged.from_csr(data.tags)
        order = np.lexsort((tags.values, -data.tags.sum(axis=0)[tags.values], tags.owners))
        self.sequences = Ragged(tags.values[order], tags.offsets)

    def loss(self, rows: Ints) -> Tensor:
        content = self._encode(self.data.posts.take(rows))
        wanted = pad([[*self.sequences[row], self._end][: self._steps] for row in rows], -1)
        targets = torch.from_numpy(wanted).to(content.device)
        given = nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=self._end)
        states = self._decode(content, given, None)[0]
        is_tag, asked = (targets >= 0) & (targets != self._end), targets >= 0
        stops = nn.functional.binary_cross_entropy_with_logits(
            self.stop(states[asked])[:, 0], (~is_tag[asked]).float(), reduction="sum"
        )
        tags = nn.functional.cross_entropy(self.classify(states[is_tag]), targets[is_tag], reduction="sum")
        return (stops + tags) / len(rows)

    def forward(self, posts: PostFeatures) -> Tensor:
        """The log of each tag's chance of being written, along the likeliest sequence."""
        content, memory = self._encode(posts), None
        last = torch.full((len(posts), 1), self._end, device=content.device)
        chances, going = content.new_zeros(len(posts), self._end), content.new_ones(len(posts), 1)
        written = torch.zeros_like(chances, dtype=torch.bool)
        for _ in range(min(self._steps, self._end)):
            states, memory = self._decode(content, last, memory)
            going = going * (-self.stop(states[:, 0])).sigmoid()
            logits = self.classify(states[:, 0]).masked_fill(written, -torch.inf)
            chances += going * logits.softmax(dim=1) * (1 - chances)
            last = logits.argmax(dim=1, keepdim=True)
            written.scatter_(1, last, True)
        return chances.clamp(min=1e-30).log()

    def _encode(self, posts: PostFeatures) -> Tensor:
        content: Tensor = self.over_words(self.states(posts)) + self.over_regions(self.regions(posts))
        return content

    def _decode(self, content: Tensor, given: Tensor, memory: Tensor | None) -> tuple[Tensor, Tensor]:
        previous = nn.functional.embedding(given, self.previous)
        inputs = torch.cat([previous, content[:, None].expand(-1, given.shape[1], -1)], dim=2)
        states, memory = self.decoder(inputs, memory)
        return states + content[:, None], memory


class Amnn(Tagger):
    """Attention pools a BiLSTM's states and, apart, the image's regions, so either may be missing. A GRU then
    writes the tags one after another, the commonest first, and so learns which go together.

    Departures: the survey gives only this outline, so the rest is ours. The post's vector is given to every
    step. Decoding is greedy, and a tag's score is its chance of being written at any step.
    """

    settings: AmnnSettings
    model_type = AmnnModel
    papers = (
        Paper(
            "AMNN: Attention-Based Multimodal Neural Network Model for Hashtag Recommendation",
            ("Yang, Qi", "others"),
            2020,
            journal="IEEE Transactions on Computational Social Systems",
            doi="10.1109/TCSS.2020.2986778",
        ),
    )
