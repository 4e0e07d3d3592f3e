"""The base of the topic methods that are torch models."""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Generic, Self, TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.core.arrays import Bools, Floats, Ints, Ragged, permutation
from socialbench.core.settings import Search
from socialbench.errors import DoesNotFitError
from socialbench.problems.splits import Split
from socialbench.problems.topics import Candidates, TopicMethod, TopicProblem

from ...parts.neural.devices import torch_context
from ...parts.neural.groups import distinct
from ...parts.neural.training import (
    BatchSize,
    Decay,
    Epochs,
    Objective,
    Patience,
    Penalty,
    Rate,
    TrainingSettings,
    train,
)
from .calibration import intercept_for
from .inputs import ClickInputs
from .lists import joined, singletons

_Model = TypeVar("_Model", bound=nn.Module)
_BATCH_SIZE = 2048
_MOST_VALIDATED = 100_000
_MOST_CALIBRATED = 10_000
_RUN = 8


class ClickSettings(TrainingSettings):
    epochs: Epochs = 8
    batch: BatchSize = None
    rate: Rate = 2e-3
    decay: Decay = 0.8
    penalty: Penalty = 3.0
    patience: Patience = 4
    negatives: Annotated[float, Search(1, 20, log=True)] = Field(default=4, gt=0)
    """An epoch draws at most this many unclicked candidates for each click. Probabilities are corrected."""


@dataclass(frozen=True, eq=False)
class CandidateBatch:
    """A batch of candidates. It names each item once, so that a model encodes it once."""

    items: Ints
    item: Ints
    """Each candidate's position in `items`."""
    history: Ragged
    """For each candidate, positions in `items`."""
    user: Ints

    @classmethod
    def of(cls, candidates: Candidates, rows: Ints) -> Self:
        history = candidates.histories.take(candidates.impression[rows])
        items, (item, history) = distinct(singletons(candidates.item[rows]), history)
        return cls(items, item.values, history, candidates.user[rows])

    def candidates(self, items: Tensor) -> Tensor:
        """Each candidate's row of a table that has one for each of `self.items`."""
        return items.index_select(0, torch.from_numpy(self.item).to(items.device))


class ClickPredictor(TopicMethod, Generic[_Model]):
    """Its model is called with a `CandidateBatch`, and gives each candidate's log-odds of a click."""

    settings: ClickSettings

    @abstractmethod
    def builder(self, inputs: ClickInputs) -> Callable[[TopicProblem], _Model]:
        """A function that makes a new model, for the problem or for its inner one."""

    def fit(self, problem: TopicProblem) -> None:
        inputs = ClickInputs(problem.knowledge)
        if not len(joined(inputs.titles, inputs.item_topics).take(problem.train.item).values):
            raise DoesNotFitError(
                "the items shown in training have neither a title nor a topic to learn from."
            )
        build, fits = self.builder(inputs), list[tuple[_Model, TopicProblem]]()

        def prepare(part: TopicProblem) -> Objective[_Model]:
            fits.append((build(part), part))
            return self._objective(*fits[-1])

        model = train(problem, prepare, _held_out_loss, self.settings, self.seed)
        stopped_early, part = fits[0]
        if part is not problem:
            self.inner_fit = copy.copy(self)._adopt(stopped_early, part)
        self._adopt(model, problem)

    def score(self, queries: Candidates) -> Floats:
        with torch_context(self.settings, self.seed), torch.no_grad():
            return (_logits(self.model, queries) + self._intercept).sigmoid().numpy()

    def _adopt(self, model: _Model, problem: TopicProblem) -> Self:
        # Dropout and the last batches leave the mean probability off the click rate.
        sample = problem.train.take(np.sort(permutation(len(problem.train), 0)[:_MOST_CALIBRATED]))
        with torch_context(self.settings, self.seed), torch.no_grad():
            self._intercept = intercept_for(_logits(model, sample).numpy(), problem.clicked.mean())
        self.model = model
        return self

    def _objective(self, model: _Model, problem: TopicProblem) -> Objective[_Model]:
        clicks, others = np.flatnonzero(problem.clicked), np.flatnonzero(~problem.clicked)
        drawn = min(len(others), math.ceil(self.settings.negatives * max(len(clicks), 1)))
        # With a share of the unclicked rows left out, a click looks that much likelier than it is.
        correction = math.log(len(others) / drawn) if drawn else 0.0
        start = math.log((len(clicks) + 1) / (len(others) + 1))
        examples, random = np.append(clicks, others), np.random.RandomState(self.seed)
        model.register_buffer("base_rate", torch.tensor(start))

        def loss(positions: Ints) -> Tensor:
            rows, clicked = examples[positions], positions < len(clicks)
            if correction:
                rows[~clicked] = _draw_in_runs(others, int((~clicked).sum()), random)
            return _loss(model(CandidateBatch.of(problem.train, rows)) + start + correction, clicked)

        return Objective(model, len(clicks) + drawn, loss)


def _draw_in_runs(rows: Ints, count: int, random: np.random.RandomState) -> Ints:
    """A uniform sample, in runs of neighbours, which share a history and so need fewer items encoded."""
    starts = random.randint(len(rows), size=(count // _RUN + 1, 1))
    return rows.take((starts + np.arange(_RUN)).ravel()[:count], mode="wrap")


def batches(candidates: Candidates) -> Iterator[CandidateBatch]:
    for rows in np.split(np.arange(len(candidates)), range(_BATCH_SIZE, len(candidates), _BATCH_SIZE)):
        yield CandidateBatch.of(candidates, rows)


def _logits(model: nn.Module, candidates: Candidates) -> Tensor:
    logits = torch.cat([model(batch) for batch in batches(candidates)]) + model.get_buffer("base_rate")
    return logits.cpu().double()


def _loss(logits: Tensor, clicked: Bools) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(clicked))


def _held_out_loss(model: nn.Module, split: Split[TopicProblem, Candidates, Bools]) -> float:
    rows = np.sort(permutation(len(split.queries), 0)[:_MOST_VALIDATED])
    return float(_loss(_logits(model, split.queries.take(rows)), split.answers[rows]))
