"""Convolutions over words."""

from typing import Any, cast

import torch
from torch import Tensor, nn

from ....parts.neural.layers import Bag


def max_over_time(conv: nn.Conv1d, words: Bag) -> Tensor:
    """Each filter's highest response to a window that starts at a word. A post without words gets zeros."""
    length, (filters, _, window) = words.mask.shape[1], conv.weight.shape
    vectors = nn.functional.pad(words.vectors, (0, 0, 0, window - 1)) if window > 1 else words.vectors
    windows = torch.cat([vectors[:, shift : shift + length] for shift in range(window)], dim=2)
    best: Tensor = _BestMatch.apply(windows, words.mask, conv.weight.mT.reshape(filters, -1))
    return (best + cast("Tensor", conv.bias)) * words.present[:, None]


class _BestMatch(torch.autograd.Function):
    """Only a filter's best window in each post has a gradient, which autograd would multiply out in full."""

    @staticmethod
    def forward(context: Any, windows: Tensor, mask: Tensor, filters: Tensor) -> Tensor:
        responses = (windows @ filters.T).add_(torch.where(mask, 0, -1e4)[..., None])
        # Pooling is vectorised in this layout, unlike `max`.
        best, places = nn.functional.max_pool2d(
            responses[:, None].permute(0, 3, 1, 2), (1, mask.shape[1]), return_indices=True
        )
        starts = mask.shape[1] * torch.arange(len(mask), device=mask.device)
        context.save_for_backward(windows, filters, places.flatten(1) + starts[:, None])
        return best.flatten(1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor]:
        windows, filters, rows = context.saved_tensors
        flat = windows.flatten(0, 1)
        of_filters = nn.functional.embedding_bag(rows.T, flat, mode="sum", per_sample_weights=gradient.T)
        order = rows.flatten().argsort(stable=True)
        counts = rows.flatten().bincount(minlength=len(flat))
        of_windows = nn.functional.embedding_bag(
            order % len(filters),
            filters,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=gradient.flatten()[order],
        )
        return of_windows.view_as(windows), None, of_filters


def window_scores(conv: nn.Conv1d, words: Bag) -> Tensor:
    """Posts by words: a single filter's response to the window around each. It is faster than `conv`."""
    window = conv.weight.shape[2]
    parts = nn.functional.pad(words.vectors @ conv.weight[0], (0, 0, window // 2, window // 2))
    return parts.unfold(1, window, 1).diagonal(dim1=2, dim2=3).sum(dim=2) + cast("Tensor", conv.bias)
