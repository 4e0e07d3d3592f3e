"""Convolutions over posts' words, each pooled by its maximum.

A filter's product with a word is the same wherever the word stands, so it is taken once. And only the window
that gave a maximum has a gradient.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from socialbench.core.arrays import Ints, Ragged

from ....parts.kernels.compiled import kernel
from ....parts.kernels.simd import Matrix


class PooledConvolutions(nn.Module):
    """`filters` of each width from one word to `widest`. Each window ends at a word, and zeros fill it."""

    def __init__(self, dimensions: int, filters: int, widest: int) -> None:
        super().__init__()
        self.widths = nn.ModuleList(nn.Conv1d(dimensions, filters, span + 1) for span in range(widest))

    def forward(self, words: Tensor, posts: Ragged) -> Tensor:
        """Posts by filters. A post is a list of rows of `words`, and is not empty."""
        widths: list[Any] = list(self.widths)
        # For each distance from a window's end, the weights of the filters that reach so far.
        taps = torch.cat([conv.weight[..., -1 - lag] for lag in range(len(widths)) for conv in widths[lag:]])
        maxima: Tensor = _Maxima.apply(words, taps, posts, widths[0].out_channels, len(widths))
        return (maxima + torch.cat([conv.bias for conv in widths])).relu()


class _Maxima(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, words: Tensor, taps: Tensor, posts: Ragged, filters: int, widest: int
    ) -> Tensor:
        maxima, ends = _best_windows(_array(words @ taps.T), posts.values, posts.offsets, filters, widest)
        context.save_for_backward(words, taps)
        context.windows = posts.values, posts.offsets, ends, filters
        return torch.from_numpy(maxima).to(words.device)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        words, taps = map(_array, context.saved_tensors)
        gradients = _gradients(_array(gradient), words, taps, *context.windows)
        return *(torch.from_numpy(part).to(gradient.device) for part in gradients), None, None, None


def _array(tensor: Tensor) -> Matrix:
    return tensor.detach().cpu().contiguous().numpy()


@kernel
def _best_windows(
    products: Matrix, tokens: Ints, offsets: Ints, filters: int, widest: int
) -> tuple[Matrix, NDArray[np.int32]]:
    """Posts by filters: the maxima, and where in its post each one's window ends."""
    shape = len(offsets) - 1, filters * widest
    maxima, ends = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int32)
    sums = np.empty(shape[1], np.float32)
    for post in range(shape[0]):
        for end in range(offsets[post + 1] - offsets[post]):
            token, tap = offsets[post] + end, np.uint64(shape[1])
            for column in range(shape[1]):
                sums[column] = products[tokens[token], column]
            for lag in range(1, min(widest, end + 1)):
                word, first = tokens[token - lag], np.uint64(lag * filters)
                count = np.uint64(shape[1] - lag * filters)
                # Unsigned indexes need no test for wrapping around, so the loop is vectorised.
                for index in range(count):
                    sums[first + index] += products[word, tap + index]
                tap += count
            for column in range(shape[1]):
                is_higher = not sums[column] <= maxima[post, column]
                maxima[post, column] = sums[column] if is_higher else maxima[post, column]
                ends[post, column] = np.int32(end) if is_higher else ends[post, column]
    return maxima, ends


@kernel
def _gradients(
    gradient: Matrix, words: Matrix, taps: Matrix,
    tokens: Ints, offsets: Ints, ends: NDArray[np.int32], filters: int,
) -> tuple[Matrix, Matrix]:  # fmt: skip
    of_words, of_taps, width = np.zeros_like(words), np.zeros_like(taps), gradient.shape[1]
    for post in range(len(gradient)):
        for column in range(width):
            step, end, tap = gradient[post, column], ends[post, column], column
            for lag in range(min(column // filters, end) + 1 if step else 0):
                word = tokens[offsets[post] + end - lag]
                for feature in range(words.shape[1]):
                    of_words[word, feature] += step * taps[tap, feature]
                    of_taps[tap, feature] += step * words[word, feature]
                tap += width - (lag + 1) * filters
    return of_words, of_taps
