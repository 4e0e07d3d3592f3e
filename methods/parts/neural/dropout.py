"""Dropout for large batches."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class FastDropout(nn.Module):
    """One random number decides for four inputs. `nn.Dropout` draws one for each, which on the CPU takes as
    long as the layer that follows."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._dropped = int(share * _LEVELS)

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self._dropped):
            return inputs
        bits = inputs.new_empty(inputs.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: inputs.numel()].view(inputs.shape).float()
        kept = draws.ge_(self._dropped - _LEVELS // 2)
        return inputs * kept.mul_(_LEVELS / (_LEVELS - self._dropped))
