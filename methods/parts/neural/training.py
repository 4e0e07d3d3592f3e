"""The training loop of every torch method."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, Protocol, Self, TypeVar

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from socialbench.arrays import Ints
from socialbench.errors import RunError
from socialbench.problems.splits import Split
from socialbench.progress import track
from socialbench.settings import Search

from .devices import DeviceSettings, computing


class _Divisible(Protocol):
    def inner_splits(self) -> Sequence[Split[Self, Any, Any]]: ...


_Problem = TypeVar("_Problem", bound=_Divisible)
_Model = TypeVar("_Model", bound=nn.Module)
# With fewer, the penalty grows no stronger: it would take every weight of a deep model to zero.
_FEW_EXAMPLES = 500

# These carry their own descriptions, so that a method can give one another default in a line.
Epochs = Annotated[
    int, Search(5, 100, log=True), Field(ge=1, description="The most passes over the examples.")
]
Batch = Annotated[
    int | None, Field(ge=1, description="Examples in a step. none is twice the square root of their number.")
]
Rate = Annotated[float, Search(1e-5, 2e-2, log=True), Field(gt=0, le=1, description="The learning rate.")]
Decay = Annotated[float, Field(gt=0, le=1, description="The rate is multiplied by this after each epoch.")]
Penalty = Annotated[
    float,
    Search(0.03, 100, log=True),
    Field(ge=0, description="Of the weights' squares, against the summed loss: more data weakens it."),
]
Patience = Annotated[
    int | None,
    Field(
        ge=1, description="Stop after this many epochs without a gain on an inner split. none runs them all."
    ),
]
Dropout = Annotated[
    float, Search(0, 0.7), Field(ge=0, lt=1, description="The share of a layer's inputs that a step drops.")
]


class TrainingSettings(DeviceSettings):
    epochs: Epochs = 30
    batch: Batch = 32
    optimiser: Literal["adam", "sgd"] = "adam"
    """sgd is plain stochastic gradient descent."""
    rate: Rate = 1e-3
    decay: Decay = 0.9
    penalty: Penalty = 10.0
    patience: Patience = 10
    refit: bool = True
    """Whether to train again, for the best number of epochs, with the inner split put back."""

    @model_validator(mode="after")
    def _refit_needs_patience(self) -> Self:
        if self.patience is None and not self.refit:
            raise ValueError("refit=false needs a patience")
        return self


@dataclass(frozen=True, eq=False)
class Lesson(Generic[_Model]):
    """A new model, with the examples that it is to learn from."""

    model: _Model
    size: int
    loss: Callable[[Ints], Tensor]
    """The mean loss of the examples at these positions."""
    classes: Ints | None = None
    """Each example's class, if every class is to be drawn as often."""


def train(
    problem: _Problem,
    prepare: Callable[[_Problem], Lesson[_Model]],
    error: Callable[[_Model, Split[_Problem, Any, Any]], float],
    settings: TrainingSettings,
    seed: int,
) -> _Model:
    """`prepare` is called for the inner problem too, so that nothing in it has seen what judges it."""
    epochs = settings.epochs
    splits = problem.inner_splits() if settings.patience else []
    if splits:
        with computing(settings, seed) as device:
            lesson = prepare(splits[0].problem)
            epochs = _stop_early(lesson, lambda: error(lesson.model, splits[0]), settings, seed, device)
        if not settings.refit:
            return lesson.model
    with computing(settings, seed) as device:
        lesson = prepare(problem)
        for _ in _epochs(lesson, epochs, settings, seed, device):
            pass
    return lesson.model


def draw(lesson: Lesson[Any], random: np.random.RandomState) -> Ints:
    """One epoch's examples, in order."""
    if lesson.classes is None:
        return random.permutation(lesson.size)
    weights = 1 / np.bincount(lesson.classes)[lesson.classes]
    return random.choice(lesson.size, lesson.size, p=weights / weights.sum())


def _stop_early(
    lesson: Lesson[Any],
    error: Callable[[], float],
    settings: TrainingSettings,
    seed: int,
    device: torch.device,
) -> int:
    """Leave the model as it was after its best epoch, and say which that was."""
    least, best, weights = math.inf, 0, {}
    for epoch in _epochs(lesson, settings.epochs, settings, seed, device):
        with torch.no_grad():
            now = error()
        if now < least or not best:
            least, best, weights = now, epoch, copy.deepcopy(lesson.model.state_dict())
        elif epoch - best == settings.patience:
            break
    lesson.model.load_state_dict(weights)
    return best


def _epochs(
    lesson: Lesson[Any], count: int, settings: TrainingSettings, seed: int, device: torch.device
) -> Iterator[int]:
    """Yield each epoch's number, from one, when it is over and the model is ready to answer."""
    model, random = lesson.model.to(device), np.random.RandomState(seed)
    weight_decay = settings.penalty / max(lesson.size, _FEW_EXAMPLES)
    batch = settings.batch or math.ceil(2 * math.sqrt(lesson.size))
    kind = torch.optim.Adam if settings.optimiser == "adam" else torch.optim.SGD
    optimiser = kind(model.parameters(), weight_decay=weight_decay, fused=True)
    for epoch in track(range(count), "Training"):
        optimiser.param_groups[0]["lr"] = settings.rate * settings.decay**epoch
        model.train()
        examples, total = draw(lesson, random), torch.zeros((), device=device)
        for start in range(0, lesson.size, batch):
            optimiser.zero_grad()
            loss = lesson.loss(examples[start : start + batch])
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.detach()
        if not total.isfinite():
            raise RunError(f"the training loss is not finite in epoch {epoch + 1}. Try a lower rate.")
        model.eval()
        yield epoch + 1
