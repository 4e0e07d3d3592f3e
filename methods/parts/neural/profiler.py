"""The base of the attribute methods that are torch models."""

from abc import abstractmethod
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from socialbench.arrays import Floats, Ints, divide
from socialbench.errors import DoesNotFitError
from socialbench.pretrained import locate
from socialbench.problems.attributes import AttributeMethod, AttributeProblem
from socialbench.problems.splits import Split
from socialbench.settings import Search

from ..calibration import Calibration
from .devices import computing
from .inputs import Input, Vectors
from .training import Dropout, Lesson, TrainingSettings, train

_USERS_A_PASS = 64
_USERS_COMPARED = 500


class ProfilerSettings(TrainingSettings):
    hidden: Annotated[int, Search(32, 512, log=True)] = Field(default=64, ge=1, le=4096)
    """The width of the hidden layers."""
    dropout: Dropout = 0.5
    balanced: bool = True
    """Whether users are drawn so that every class is as likely."""


class UserModel(nn.Module):
    """Called with positions in the network, it gives users by classes: logits."""

    def loss(self, users: Ints, labels: Ints) -> Tensor:
        logits = self(users)
        return nn.functional.cross_entropy(logits, torch.from_numpy(labels).to(logits.device))


class HeldOut(NamedTuple):
    """The users that stopped the training, with logits from the model that was stopped."""

    users: Ints
    logits: Floats
    answers: Ints


class Profiler(AttributeMethod):
    settings: ProfilerSettings

    @abstractmethod
    def build(self, problem: AttributeProblem) -> UserModel: ...

    def fit(self, problem: AttributeProblem) -> None:
        # A misspelt second encoder is refused before the first has done its work.
        for setting in ("text_encoder", "image_encoder"):
            if name := getattr(self.settings, setting, None):
                locate(name)
        stopped: dict[UserModel, Split[AttributeProblem, Ints, Ints]] = {}

        def error(model: UserModel, split: Split[AttributeProblem, Ints, Ints]) -> float:
            stopped[model] = split
            return _balanced_loss(model, split)

        self.model = train(problem, self._lesson, error, self.settings, self.seed)
        if lacking := [own.moments.kind for own in self.inputs() if own.is_empty]:
            raise DoesNotFitError(f"no training user has {' or '.join(lacking)}, which the method must read.")
        nobody = HeldOut(problem.train[:0], np.empty((0, len(problem.classes))), problem.labels[:0])
        self.held_out = self._held_out(*stopped.popitem()) if stopped else nobody
        self.calibration = Calibration.fit(problem, *self.held_out[1:], is_balanced=self.settings.balanced)
        self.decision_weights = self.calibration.decision_weights

    def inputs(self) -> list[Vectors]:
        return [layer for layer in self.model.modules() if isinstance(layer, Vectors)]

    def score(self, queries: Ints) -> Floats:
        return self.calibration(self.logits(queries))

    def logits(self, users: Ints) -> Floats:
        with computing(self.settings, self.seed), torch.no_grad():
            return _logits(self.model, users).numpy()

    def _held_out(self, inner: UserModel, split: Split[AttributeProblem, Ints, Ints]) -> HeldOut:
        """Two trainings differ in their logits' offset and scale, which users that both saw show."""
        seen = split.problem.train[:_USERS_COMPARED]
        with computing(self.settings, self.seed), torch.no_grad():
            held, before = (_logits(inner, users).numpy() for users in (split.queries, seen))
        held, before, after = (
            each - each.mean(axis=1, keepdims=True) for each in (held, before, self.logits(seen))
        )
        scale = divide(after.std(axis=0).sum(), before.std(axis=0).sum(), 1.0)
        return HeldOut(
            split.queries, (held - before.mean(axis=0)) * scale + after.mean(axis=0), split.answers
        )

    def _lesson(self, problem: AttributeProblem) -> Lesson[UserModel]:
        model, users, labels = self.build(problem), problem.train, problem.labels
        classes = labels if self.settings.balanced else None
        return Lesson(model, len(users), lambda rows: model.loss(users[rows], labels[rows]), classes)


def _logits(model: UserModel, users: Ints) -> Tensor:
    for layer in model.modules():
        if isinstance(layer, Input):
            layer.expect(users)
    passes = np.split(users, range(_USERS_A_PASS, len(users), _USERS_A_PASS))
    return torch.cat([model(some).cpu() for some in passes]).double()


def _balanced_loss(model: UserModel, split: Split[AttributeProblem, Ints, Ints]) -> float:
    """A class that the inner problem can't learn is left out, since its loss only ever rises."""
    logits, answers = _logits(model, split.queries), split.answers
    losses = nn.functional.cross_entropy(logits, torch.from_numpy(answers), reduction="none").numpy()
    return float(
        sum(losses[answers == label].mean() for label in np.intersect1d(answers, split.problem.labels))
    )
