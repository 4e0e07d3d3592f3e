"""A candidate as five fields of sparse features, for the models that know no word order or hierarchy."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array, diags_array
from torch import Tensor, nn

from socialbench.arrays import Sparse, divide
from socialbench.problems.topics import TopicProblem
from socialbench.settings import Search

from ..lists import columns_of
from ..neural.groups import Groups
from ..neural.layers import dense
from ..neural.training import Decay, Dropout, Patience, Penalty, Rate
from .content import Content, trained_items
from .predictor import ClickSettings, Shown


class FieldSettings(ClickSettings):
    rate: Rate = 1e-2
    decay: Decay = 0.6
    penalty: Penalty = 10.0
    patience: Patience = 2
    factors: Annotated[int, Search(8, 128, log=True)] = Field(default=64, ge=1, le=4096)
    """The length of a feature's vector."""
    ancestors: bool = True
    """Whether a topic brings all its ancestors with it."""


class DeepSettings(FieldSettings):
    hidden: Annotated[int, Search(32, 512, log=True)] = Field(default=128, ge=1, le=4096)
    """The width of the two hidden layers."""
    dropout: Dropout = 0.1


class Fields(nn.Module):
    """The title's TF-IDF, the item's topics, the means of both over the history, and the followed topics.

    Each feature of each field has a vector and a weight.
    """

    count = 5

    def __init__(self, content: Content, problem: TopicProblem, settings: FieldSettings) -> None:
        super().__init__()
        knowledge, items = content.knowledge, trained_items(problem)
        counts = content.titles.counts(len(content.words))
        titles_with = counts[items].sign().sum(axis=0)
        rarity = np.where(titles_with > 0, 1 + np.log((1 + len(items)) / (1 + titles_with)), 0)
        self.words = _unit_rows(counts @ diags_array(rarity))
        self.topics, self.followed = (
            _unit_rows((own @ knowledge.lineage).sign() if settings.ancestors else own)
            for own in (knowledge.item_topics, knowledge.followed)
        )
        self.tables = nn.ParameterList(
            nn.functional.pad(0.05 * torch.randn(features.shape[1], settings.factors), (0, 1))
            for features in (self.words, self.topics, self.words, self.topics, self.followed)
        )

    def forward(self, shown: Shown) -> tuple[Tensor, Tensor]:
        """Candidates by fields by factors; and each candidate's sum of its features' weights."""
        words, topics = self.words[shown.items], self.topics[shown.items]
        sums = list(map(weighted_sum, (words, topics, words, topics, self.followed[shown.user]), self.tables))
        history = Groups(shown.history, sums[0].device)
        fields = torch.stack(
            [*map(shown.candidates, sums[:2]), *map(history.mean, sums[2:4]), sums[4]], dim=1
        )
        return fields[..., :-1], fields[..., -1].sum(dim=1)

    def features(self, shown: Shown) -> list[Sparse]:
        """For each field, candidates by features."""
        words, topics = self.words[shown.items], self.topics[shown.items]
        history, lengths = shown.history, np.diff(shown.history.offsets)
        mean = csr_array(
            (1 / lengths[history.owners], history.values, history.offsets), (len(history), len(shown.items))
        )
        return [words[shown.item], topics[shown.item], mean @ words, mean @ topics, self.followed[shown.user]]


def weighted_sum(features: Sparse, table: Tensor) -> Tensor:
    return Groups(columns_of(features), table.device).sum(table, features.data)


def pairwise(vectors: Tensor) -> Tensor:
    """The sum of the dot products of all pairs of a candidate's fields."""
    return (vectors.sum(dim=1).square().sum(dim=1) - vectors.square().sum(dim=(1, 2))) / 2


def deep(settings: DeepSettings) -> nn.Module:
    return nn.Sequential(
        nn.Flatten(),
        dense(Fields.count * settings.factors, settings.hidden, 0),
        dense(settings.hidden, settings.hidden, settings.dropout),
        nn.Dropout(settings.dropout),
        nn.Linear(settings.hidden, 1),
        nn.Flatten(0),
    )


def _unit_rows(matrix: Sparse) -> Sparse:
    return csr_array(diags_array(divide(1, np.sqrt(matrix.power(2).sum(axis=1)), 0.0)) @ matrix)
