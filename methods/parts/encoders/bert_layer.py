"""BERT's layer for int8. Beside its quick products, transformers' other steps take a quarter of the time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels.compiled import inlined, kernel
from ..kernels.simd import SIMD_WIDTH, Matrix, load, multiply_add, reduce_add, splat, store
from .int8 import Int8Linear
from .intrinsics import BLOCK, maximum

_LAYERS = ("BertLayer", "RobertaLayer", "XLMRobertaLayer")
# The states of so many stay in the cache from one step to the next.
_TOKENS_AT_ONCE = 128
_REACH = np.float32(3.75)
# The normal distribution function less a half, to within 1e-4, is x times this polynomial in x squared.
_NORMAL = tuple(
    np.float32(term)
    for term in (
        4.0542536e-08,
        -2.4356633e-06,
        6.3289175e-05,
        -0.00095118274,
        0.0093871095,
        -0.06582513,
        0.3987199,
    )
)


def is_plain(layer: Any) -> bool:
    """Whether this module is a layer as BERT's own are built, of a size that needs no padding."""
    return (
        type(layer).__name__ in _LAYERS
        and not layer.is_decoder
        and layer.attention.self.config.hidden_act == "gelu"
        and not any(size % BLOCK for size in layer.output.dense.weight.shape)
    )


class Int8Layer:
    """Takes the states of texts without padding, and so needs no mask."""

    def __init__(self, layer: Any) -> None:
        attention, ends = layer.attention.self, (layer.attention.output, layer.output)
        projections = attention.query, attention.key, attention.value
        self._heads, self._inner = attention.num_attention_heads, layer.intermediate.dense.out_features
        self._project = Int8Linear(
            *(torch.cat([getattr(p, name) for p in projections]) for name in ("weight", "bias"))
        )
        self._mix, self._narrow, self._widen = (
            Int8Linear(part.dense.weight, part.dense.bias) for part in (*ends, layer.intermediate)
        )
        norms = (end.LayerNorm for end in ends)
        self._norms = [(torch.stack([norm.weight, norm.bias]).detach().numpy(), norm.eps) for norm in norms]

    def __call__(self, hidden_states: Tensor, *_: Any, **__: Any) -> Tensor:
        result = hidden_states.detach().numpy().copy()
        texts, length, width = result.shape
        step = max(_TOKENS_AT_ONCE // length, 1)
        wide, narrow = (
            np.empty(step * length * size, np.float32) for size in (max(3 * width, self._inner), width)
        )
        for first in range(0, texts, step):
            states = result[first : first + step].reshape(-1, width)
            projected, inner, added, mixed = (
                memory[: len(states) * size].reshape(-1, size)
                for memory, size in ((wide, 3 * width), (wide, self._inner), (wide, width), (narrow, width))
            )
            shape = len(states) // length, length, -1, width // self._heads
            self._project.multiply(states, projected)
            _attend(projected.reshape(shape), mixed.reshape(shape))
            self._mix.multiply(mixed, added)
            _add_and_norm(states, added, *self._norms[0])
            self._widen.multiply(states, inner)
            _gelu(inner.reshape(-1))
            self._narrow.multiply(inner, mixed)
            _add_and_norm(states, mixed, *self._norms[1])
        return torch.from_numpy(result)


@kernel
def _add_and_norm(states: Matrix, added: Matrix, gain_and_bias: Matrix, epsilon: float) -> None:
    width = states.shape[1]
    for row in range(len(states)):
        total = squares = splat(0)
        for column in range(0, width, SIMD_WIDTH):
            summed = multiply_add(load(states, row, column), splat(1), load(added, row, column))
            total = multiply_add(summed, splat(1), total)
            store(states, row, column, summed)
        mean = reduce_add(total) / width
        for column in range(0, width, SIMD_WIDTH):
            centred = multiply_add(load(states, row, column), splat(1), splat(-mean))
            squares = multiply_add(centred, centred, squares)
        scale = 1 / np.sqrt(reduce_add(squares) / width + epsilon)
        for column in range(0, width, SIMD_WIDTH):
            scaled = multiply_add(load(states, row, column), splat(scale), splat(-mean * scale))
            gain, bias = load(gain_and_bias, 0, column), load(gain_and_bias, 1, column)
            store(states, row, column, multiply_add(scaled, gain, bias))


@kernel
def _gelu(numbers: Matrix) -> None:
    for index in range(len(numbers)):
        number = numbers[index]
        clipped = _REACH if number > _REACH else number
        clipped = -_REACH if clipped < -_REACH else clipped
        share = np.float32(0.5) + clipped * _polynomial(_NORMAL, clipped * clipped)
        numbers[index] = number * share


@inlined
def _polynomial(terms: tuple[np.float32, ...], number: np.float32) -> np.float32:
    result = terms[0]
    for index in range(1, len(terms)):
        result = result * number + terms[index]
    return result


@kernel
def _attend(projected: Matrix, mixed: Matrix) -> None:
    """Both are texts by tokens by heads by features. `projected` has the queries' heads, the keys' and then
    the values'. A SIMD vector holds sixteen queries, so that no sum runs across one.
    """
    texts, length, heads, width = mixed.shape
    scaling = width**-0.5
    features, weights = np.zeros((width, SIMD_WIDTH), np.float32), np.zeros((length, SIMD_WIDTH), np.float32)
    flat, spare = weights.reshape(-1), np.empty((1, SIMD_WIDTH), np.float32)
    for text in range(texts):
        for head in range(heads):
            keys, values = projected[text, :, heads + head], projected[text, :, 2 * heads + head].T
            for first in range(0, length, SIMD_WIDTH):
                count = min(SIMD_WIDTH, length - first)
                for lane in range(count):
                    source = projected[text, first + lane, head]
                    for feature in range(width):
                        features[feature, lane] = source[feature]
                _product(keys, features, weights)
                highest = load(weights, 0, 0)
                for token in range(length):
                    highest = maximum(highest, load(weights, token, 0))
                offset = multiply_add(highest, splat(-scaling), splat(0))
                for token in range(length):
                    store(weights, token, 0, multiply_add(load(weights, token, 0), splat(scaling), offset))
                for index in range(len(flat)):
                    flat[index] = _exp(flat[index])
                total = splat(0)
                for token in range(length):
                    total = multiply_add(load(weights, token, 0), splat(1), total)
                store(spare, 0, 0, total)
                _product(values, weights, features)
                for lane in range(count):
                    target, share = mixed[text, first + lane, head], np.float32(1) / spare[0, lane]
                    for feature in range(width):
                        target[feature] = features[feature, lane] * share


@inlined
def _product(left: Matrix, right: Matrix, result: Matrix) -> None:
    """`left @ right`, four rows at a time. The last rows may be computed twice."""
    last = len(left) - 1
    for a in range(0, len(left), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        first = second = third = fourth = splat(0)
        for inner in range(len(right)):
            vector = load(right, inner, 0)
            first = multiply_add(splat(left[a, inner]), vector, first)
            second = multiply_add(splat(left[b, inner]), vector, second)
            third = multiply_add(splat(left[c, inner]), vector, third)
            fourth = multiply_add(splat(left[d, inner]), vector, fourth)
        store(result, a, 0, first)
        store(result, b, 0, second)
        store(result, c, 0, third)
        store(result, d, 0, fourth)


@inlined
def _exp(number: np.float32) -> np.float32:
    """For a number of at most zero, to within 1e-5: the 32nd power of a Taylor series."""
    small = (np.float32(-20) if number < np.float32(-20) else number) * np.float32(1 / 32)
    result = _polynomial((np.float32(1 / 6), np.float32(0.5), np.float32(1), np.float32(1)), small)
    for _ in range(5):
        result *= result
    return result
