"""Ragged batches, for lists such as histories, where padding would waste most of the work."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ints, Ragged

_PAIRS_IN_CACHE = 512


class Groups:
    """Lists of a table's rows. Scores and weights have one entry for each member, list after list."""

    def __init__(self, lists: Ragged, device: torch.device) -> None:
        self.lists = lists
        self.members, self.owners, self._offsets = (
            torch.as_tensor(array, dtype=torch.int64, device=device)
            for array in (lists.values, lists.owners, lists.offsets)
        )

    def __len__(self) -> int:
        return len(self.lists)

    def gather(self, table: Tensor) -> Tensor:
        """Each member's row."""
        return table.index_select(0, self.members)

    def dots(self, queries: Tensor, table: Tensor) -> Tensor:
        """Each member's row, times the query of its list."""
        dots: Tensor = _Dots.apply(queries, table, self)
        return dots

    def softmax(self, scores: Tensor) -> Tensor:
        zeros = scores.new_zeros(len(self))
        highest = zeros.scatter_reduce(0, self.owners, scores.detach(), "amax", include_self=False)
        shares = (scores - highest.index_select(0, self.owners)).exp()
        return shares / zeros.index_add(0, self.owners, shares).index_select(0, self.owners)

    def sum(self, table: Tensor, weights: Tensor | Floats) -> Tensor:
        """The weighted sum of each list's rows. An empty list gives zeros."""
        weights = weights if isinstance(weights, Tensor) else table.new_tensor(weights)
        return nn.functional.embedding_bag(
            self.members,
            table,
            self._offsets,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )

    def mean(self, table: Tensor) -> Tensor:
        return nn.functional.embedding_bag(self.members, table, self._offsets, include_last_offset=True)


class _Dots(torch.autograd.Function):
    """Autograd would keep both rows of every pair, which took a third of hkn's time."""

    @staticmethod
    def forward(context: Any, queries: Tensor, table: Tensor, groups: Groups) -> Tensor:
        context.save_for_backward(queries, table)
        context.groups = groups
        step = _PAIRS_IN_CACHE if table.is_cpu else len(groups.members) + 1
        pairs = zip(torch.split(groups.owners, step), torch.split(groups.members, step), strict=True)
        dots = [queries.index_select(0, i).mul_(table.index_select(0, j)).sum(dim=1) for i, j in pairs]
        return torch.cat(dots)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (queries, table), groups = context.saved_tensors, context.groups
        rows = groups.lists.values
        order = np.argsort(rows, kind="stable")
        by_row = Ragged(groups.lists.owners[order], np.searchsorted(rows[order], np.arange(len(table) + 1)))
        in_order = gradient[torch.from_numpy(order).to(gradient.device)]
        return groups.sum(table, gradient), Groups(by_row, table.device).sum(queries, in_order), None


def distinct(*lists: Ragged) -> tuple[Ints, list[Ragged]]:
    """The values that the lists hold, and the lists as positions among those, so each is encoded once."""
    values, positions = np.unique(np.concatenate([ragged.values for ragged in lists]), return_inverse=True)
    parts = np.split(positions, np.cumsum([len(ragged.values) for ragged in lists[:-1]], dtype=np.int64))
    return values, [Ragged(part, ragged.offsets) for part, ragged in zip(parts, lists, strict=True)]
