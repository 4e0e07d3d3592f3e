"""A candidate as five fields of sparse features, for the models that know no word order or hierarchy."""

from collections.abc import Callable
from functools import reduce
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array, diags_array, eye_array, vstack
from torch import Tensor, nn

from socialbench.core.arrays import Ragged, Sparse, divide
from socialbench.core.settings import Search
from socialbench.problems.topics import TopicProblem

from ...parts.neural.dropout import FastDropout
from ...parts.neural.groups import Groups, distinct
from ...parts.neural.training import Decay, Dropout, Patience, Penalty, Rate
from ...parts.tfidf import smooth_idf
from .inputs import ClickInputs, trained_items
from .predictor import CandidateBatch, ClickPredictor, ClickSettings, FewEpochs

_ITEM_FIELDS, _USER_FIELDS = 2, 3

Hidden = Annotated[
    int, Search(16, 512, log=True), Field(ge=1, le=4096, description="The width of the two hidden layers.")
]


class FieldSettings(ClickSettings):
    epochs: FewEpochs = 5
    rate: Rate = 1.5e-2
    decay: Decay = 0.65
    penalty: Penalty = 8.0
    patience: Patience = 2
    factors: Annotated[int, Search(8, 128, log=True)] = Field(default=64, ge=1, le=4096)
    """The length of a feature's vector."""
    ancestors: bool = True
    """Whether a topic brings all its ancestors with it."""


class DeepSettings(FieldSettings):
    epochs: FewEpochs = 3
    decay: Decay = 0.8
    penalty: Penalty = 6.0
    hidden: Hidden = 32
    dropout: Dropout = 0.0


class Sides(NamedTuple):
    """A batch's values, kept apart so that neither side's is repeated for each candidate."""

    items: list[Tensor]
    """For each of the item's fields, a row for each item shown."""
    users: list[Tensor]
    """For each of the user's fields, a row for each impression."""
    shown: Groups
    """For each impression, its candidates' rows in `items`."""

    def pair(self, of_items: Tensor, of_users: Tensor) -> Tensor:
        """For each candidate, its item's row plus its impression's."""
        return self.shown.gather(of_items) + of_users.index_select(0, self.shown.owners)

    def map(self, function: Callable[[Tensor], Tensor]) -> "Sides":
        return Sides([*map(function, self.items)], [*map(function, self.users)], self.shown)

    def total(self) -> Tensor:
        """For each candidate, the sum of all fields."""
        return self.pair(reduce(torch.add, self.items), reduce(torch.add, self.users))

    def squared_total(self) -> Tensor:
        """The squared norms of `total`, which is never made."""
        items, users = reduce(torch.add, self.items), reduce(torch.add, self.users)
        return self.pair(squared_norms(items), squared_norms(users)) + 2 * self.shown.dots(users, items)


class Features:
    """A batch's features: a sparse row for each field of each item shown, and of each impression."""

    def __init__(self, items: list[Sparse], users: list[Sparse], shown: Ragged, device: torch.device) -> None:
        self.items, self.users, self.shown = items, users, Groups(shown, device)
        rows = vstack([*items, *users], format="csr")
        self._rows, self.values = (
            Groups(Ragged.from_csr(rows), device),
            torch.from_numpy(rows.data).to(device),
        )

    def embed(self, vectors: Tensor) -> Sides:
        """Each field's weighted sum of its features' vectors."""
        return self.split(self._rows.sum(vectors, self.values))

    def linear(self, weights: Tensor, power: int = 1) -> Tensor:
        """Each candidate's sum of its features' weights, times their values to that power."""
        return self.split(self._rows.total(self._rows.gather(weights) * self.values**power)).total()

    def split(self, rows: Tensor) -> Sides:
        fields = list(torch.split(rows, [field.shape[0] for field in (*self.items, *self.users)]))
        return Sides(fields[:_ITEM_FIELDS], fields[_ITEM_FIELDS:], self.shown)


class Fields(nn.Module):
    """The title's TF-IDF, the item's topics, the means of both over the history, and the followed topics.

    Each feature of each field has a vector and a weight.
    """

    def __init__(self, inputs: ClickInputs, problem: TopicProblem, settings: FieldSettings) -> None:
        super().__init__()
        knowledge, items = inputs.knowledge, trained_items(problem)
        counts = inputs.titles.counts(len(inputs.words))
        titles_with = counts[items].sign().sum(axis=0)
        idf = np.where(titles_with > 0, smooth_idf(titles_with, len(items)), 0)
        words = _unit_rows(counts @ diags_array(idf))
        topics, followed = (
            _unit_rows((topics @ knowledge.lineage).sign() if settings.ancestors else topics)
            for topics in (knowledge.item_topics, knowledge.followed)
        )
        fields = (words, topics, words, topics, followed)
        self.starts = np.cumsum([0, *(field.shape[1] for field in fields)]).tolist()
        """The number of each field's first feature, and then the count of all."""
        width = self.starts[-1]
        self._fields = [
            csr_array(field @ eye_array(field.shape[1], width, k=start)).astype(np.float32)
            for field, start in zip(fields, self.starts, strict=False)
        ]
        self.vectors = nn.Parameter(0.05 * torch.randn(width, settings.factors))
        self.weights = nn.Parameter(torch.zeros(width))

    def features(self, batch: CandidateBatch) -> Features:
        words, topics, clicked_words, clicked_topics, followed = self._fields
        positions, (shown,) = distinct(batch.shown)
        items, history = batch.items[positions], batch.history
        shares = 1 / np.diff(history.offsets)[history.owners].astype(np.float32)
        mean = csr_array(
            (shares, batch.items[history.values], history.offsets), (len(history), words.shape[0])
        )
        users = [mean @ clicked_words, mean @ clicked_topics, followed[batch.user]]
        return Features([words[items], topics[items]], users, shown, self.vectors.device)


class Deep(nn.Module):
    """An MLP on the vectors of all fields. Its first layer is a sum of the item's part and the user's."""

    def __init__(self, settings: DeepSettings) -> None:
        super().__init__()
        self.first = nn.Linear((_ITEM_FIELDS + _USER_FIELDS) * settings.factors, settings.hidden)
        self.rest = nn.Sequential(
            nn.ReLU(inplace=True),
            FastDropout(settings.dropout),
            nn.Linear(settings.hidden, settings.hidden),
            nn.ReLU(inplace=True),
            FastDropout(settings.dropout),
            nn.Linear(settings.hidden, 1),
        )

    def forward(self, vectors: Sides) -> Tensor:
        items, users = torch.cat(vectors.items, dim=1), torch.cat(vectors.users, dim=1)
        of_items, of_users = torch.split(self.first.weight, [items.shape[1], users.shape[1]], dim=1)
        hidden = vectors.pair(items @ of_items.T, nn.functional.linear(users, of_users, self.first.bias))
        logits: Tensor = self.rest(hidden)[:, 0]
        return logits


class FieldPredictor(ClickPredictor[nn.Module]):
    settings: FieldSettings
    model_type: Callable[[Fields, Any], nn.Module]

    def builder(self, inputs: ClickInputs) -> Callable[[TopicProblem], nn.Module]:
        return lambda problem: self.model_type(Fields(inputs, problem, self.settings), self.settings)


def squared_norms(rows: Tensor) -> Tensor:
    norms: Tensor = _SquaredNorms.apply(rows)
    return norms


class _SquaredNorms(torch.autograd.Function):
    """One pass over the rows in each direction, where autograd makes five in all."""

    @staticmethod
    def forward(context: Any, rows: Tensor) -> Tensor:
        context.save_for_backward(rows)
        norms: Tensor = rows.norm(dim=1)
        return norms.square()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        rows: Tensor = context.saved_tensors[0]
        return rows * (2 * gradient[:, None])


def _unit_rows(matrix: Sparse) -> Sparse:
    return csr_array(diags_array(divide(1, np.sqrt(matrix.power(2).sum(axis=1)), 0.0)) @ matrix)
