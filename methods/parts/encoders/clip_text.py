"""CLIP's causal text transformer, rearranged to do only the work that its last token needs."""

from collections.abc import Callable
from typing import Any

import open_clip
import torch
from open_clip.transformer import QuickGELU, ResidualAttentionBlock
from torch import Tensor, nn
from torch.nn import functional

from .int8 import Int8Linear

_QUICK_GELU_SLOPE = 1.702
# oneDNN's operators are private, so any release may change them. Raise this once the tests pass on a new one.
_NEWEST_TORCH_TRIED = (2, 16)


def is_plain(model: Any) -> bool:
    """Whether the text tower is built as OpenAI's is. Only then can padding be left out."""
    return (
        type(model) is open_clip.CLIP
        and model.attn_mask is not None
        and model.text_pool_type == "argmax"
        and isinstance(model.text_projection, Tensor)
        and all(
            type(block) is ResidualAttentionBlock and isinstance(block.ls_1, nn.Identity)
            for block in model.transformer.resblocks
        )
    )


class CausalText:
    """Takes rows of tokens from the start mark to the end mark. Only the matrix products are in `dtype`."""

    def __init__(self, model: Any, start_mark: int, dtype: torch.dtype) -> None:
        self._tokens, self._positions = model.token_embedding, model.positional_embedding
        self._norm, projection = model.ln_final, model.text_projection.T.contiguous()
        self._project = _linear(projection, projection.new_zeros(len(projection)), torch.float32)
        # The start mark sees nothing but itself, so its states are the same in every text.
        start = (self._tokens.weight[start_mark] + self._positions[0])[None, None]
        self._blocks = []
        for block in model.transformer.resblocks:
            self._blocks.append(_ResidualBlock(block, start, dtype))
            start = block(start)

    def __call__(self, tokens: Tensor) -> Tensor:
        states: Tensor = self._tokens(tokens[:, 1:]) + self._positions[1 : tokens.shape[1]]
        for block in self._blocks:
            states = block(states, only_last=block is self._blocks[-1])
        return self._project(self._norm(states[:, -1]))


class _ResidualBlock:
    def __init__(self, block: Any, start: Tensor, dtype: torch.dtype) -> None:
        attention, widen, narrow = block.attn, block.mlp.c_fc, block.mlp.c_proj
        # QuickGELU is silu(1.702 x) / 1.702. With the constants in the weights, it needs no pass of its own.
        is_quick = isinstance(block.mlp.gelu, QuickGELU)
        slope = _QUICK_GELU_SLOPE if is_quick else 1.0
        self._activation = nn.Identity() if is_quick else block.mlp.gelu
        self._norms, self._heads = (block.ln_1, block.ln_2), attention.num_heads
        self._dtype = dtype if dtype.is_floating_point else torch.float32
        self._start = functional.linear(block.ln_1(start), attention.in_proj_weight, attention.in_proj_bias)
        self._in_proj = _linear(attention.in_proj_weight, attention.in_proj_bias, dtype)
        self._out_proj = _linear(attention.out_proj.weight, attention.out_proj.bias, dtype)
        self._mlp_in = _linear(widen.weight * slope, widen.bias * slope, dtype, silu=is_quick)
        self._mlp_out = _linear(narrow.weight / slope, narrow.bias, dtype)

    def __call__(self, states: Tensor, only_last: bool) -> Tensor:
        """`states` are those of the tokens after the start mark."""
        projected = self._in_proj(self._norms[0](states).to(self._dtype))
        projected = torch.cat([self._start.expand(len(states), -1, -1), projected.float()], dim=1)
        query, key, value = torch.unflatten(projected, -1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        if only_last:
            states, query = states[:, -1:], query[:, :, -1:]
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=not only_last)
        states += self._out_proj(mixed[:, :, -states.shape[1] :].transpose(1, 2).flatten(2).to(self._dtype))
        states += self._mlp_out(self._activation(self._mlp_in(self._norms[1](states).to(self._dtype))))
        return states


def _linear(
    weight: Tensor, bias: Tensor, dtype: torch.dtype, silu: bool = False
) -> Callable[[Tensor], Tensor]:
    if dtype == torch.int8:
        linear = Int8Linear(weight, bias)
        return (lambda inputs: functional.silu(linear(inputs), inplace=True)) if silu else linear
    weight, bias = weight.to(dtype), bias.to(dtype)
    is_packed = weight.device.type == "cpu" and _can_pack(dtype)
    return (_packed_linear if is_packed else _plain_linear)(weight, bias, silu)


def _plain_linear(weight: Tensor, bias: Tensor, silu: bool) -> Callable[[Tensor], Tensor]:
    activation = nn.SiLU() if silu else nn.Identity()
    return lambda inputs: activation(functional.linear(inputs, weight, bias))


def _packed_linear(weight: Tensor, bias: Tensor, silu: bool) -> Callable[[Tensor], Tensor]:
    """oneDNN lays the weights out once, and unlike MKL uses every x86 maker's widest instructions."""
    packed, fused = torch.ops.mkldnn._reorder_linear_weight(weight, 1024), "swish" if silu else "none"
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, fused, [], "")


def _can_pack(dtype: torch.dtype) -> bool:
    """Whether this torch version was tested, and its private operators agree with the public ones here."""
    if tuple(map(int, torch.__version__.split(".")[:2])) > _NEWEST_TORCH_TRIED:
        return False
    weight = torch.linspace(-1, 1, 32).reshape(4, 8).to(dtype)
    bias, inputs = weight[:, 0].contiguous(), weight[None]

    def agrees(silu: bool) -> bool:
        packed, plain = (linear(weight, bias, silu)(inputs) for linear in (_packed_linear, _plain_linear))
        return torch.allclose(packed, plain, 0.02, 0.02)

    try:
        return bool(torch.cpu.get_capabilities().get("avx2")) and agrees(False) and agrees(True)
    except (AttributeError, RuntimeError, TypeError):
        return False
