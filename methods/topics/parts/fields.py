"""A candidate as five fields of sparse features, for the models that know no word order or hierarchy."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array, diags_array
from torch import Tensor, nn

from socialbench.core.arrays import Ragged, Sparse, divide
from socialbench.core.settings import Search
from socialbench.problems.topics import TopicProblem

from ...parts.neural.groups import Groups
from ...parts.neural.layers import dense
from ...parts.neural.training import Decay, Dropout, Patience, Penalty, Rate
from ...parts.tfidf import smooth_idf
from .inputs import ClickInputs, trained_items
from .predictor import CandidateBatch, ClickPredictor, ClickSettings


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

    def __init__(self, inputs: ClickInputs, problem: TopicProblem, settings: FieldSettings) -> None:
        super().__init__()
        knowledge, items = inputs.knowledge, trained_items(problem)
        counts = inputs.titles.counts(len(inputs.words))
        titles_with = counts[items].sign().sum(axis=0)
        idf = np.where(titles_with > 0, smooth_idf(titles_with, len(items)), 0)
        self.words = _unit_rows(counts @ diags_array(idf))
        self.topics, self.followed = (
            _unit_rows((topics @ knowledge.lineage).sign() if settings.ancestors else topics)
            for topics in (knowledge.item_topics, knowledge.followed)
        )
        self.tables = nn.ParameterList(
            nn.functional.pad(0.05 * torch.randn(features.shape[1], settings.factors), (0, 1))
            for features in (self.words, self.topics, self.words, self.topics, self.followed)
        )

    def forward(self, batch: CandidateBatch) -> tuple[Tensor, Tensor]:
        """Candidates by fields by factors; and each candidate's sum of its features' weights."""
        words, topics = self.words[batch.items], self.topics[batch.items]
        sums = list(map(weighted_sum, (words, topics, words, topics, self.followed[batch.user]), self.tables))
        history = Groups(batch.history, sums[0].device)
        pooled = [*map(batch.candidates, sums[:2]), *map(history.mean, sums[2:4]), sums[4]]
        fields = torch.stack(pooled, dim=1)
        return fields[..., :-1], fields[..., -1].sum(dim=1)

    def features(self, batch: CandidateBatch) -> list[Sparse]:
        """For each field, candidates by features."""
        words, topics = self.words[batch.items], self.topics[batch.items]
        history, lengths = batch.history, np.diff(batch.history.offsets)
        mean = csr_array(
            (1 / lengths[history.owners], history.values, history.offsets), (len(history), len(batch.items))
        )
        return [words[batch.item], topics[batch.item], mean @ words, mean @ topics, self.followed[batch.user]]


class FieldPredictor(ClickPredictor[nn.Module]):
    settings: FieldSettings
    model_type: Callable[[Fields, Any], nn.Module]

    def builder(self, inputs: ClickInputs) -> Callable[[TopicProblem], nn.Module]:
        return lambda problem: self.model_type(Fields(inputs, problem, self.settings), self.settings)


def weighted_sum(features: Sparse, table: Tensor) -> Tensor:
    return Groups(Ragged.from_csr(features), table.device).sum(table, features.data)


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
