"""Polyak averaging: the mean of recent steps' weights has little of their noise, so few epochs are needed."""

from typing import Generic, Self, TypeVar

import torch
from torch import nn

_Model = TypeVar("_Model", bound=nn.Module)
# Step t counts about as t to this power, so the last third of training has four fifths of the mean.
_POWER = 3


class Averaged(nn.Module, Generic[_Model]):
    """In evaluation mode, `model` holds the average. In training mode, it holds the last step's weights."""

    def __init__(self, model: _Model) -> None:
        super().__init__()
        self.model, self._steps, self._has_stepped = model, 0, False
        for number, weights in enumerate(model.parameters()):
            self.register_buffer(f"other_{number}", weights.detach().clone(), persistent=False)

    def before_step(self) -> None:
        """Say that the weights are about to change. Without this call, nothing is averaged."""
        self._add_last_step()
        self._has_stepped = True

    @torch.no_grad()
    def train(self, mode: bool = True) -> Self:
        self._add_last_step()
        if mode != self.training and self._steps:
            for other, weights in zip(self.buffers(recurse=False), self.parameters(), strict=True):
                held = weights.clone()
                weights.copy_(other)
                other.copy_(held)
        return super().train(mode)

    @torch.no_grad()
    def _add_last_step(self) -> None:
        if self._has_stepped:
            self._steps, self._has_stepped = self._steps + 1, False
            for average, weights in zip(self.buffers(recurse=False), self.parameters(), strict=True):
                average.lerp_(weights, (_POWER + 1) / (self._steps + _POWER))
