"""Ragged batches, for lists such as histories, where padding would waste most of the work."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ints, Ragged


class Groups:
    """Lists of a table's rows. Scores and weights have one entry for each member, list after list."""

    def __init__(self, lists: Ragged, device: torch.device) -> None:
        self.lists = lists
        self.members, self._offsets = (
            torch.as_tensor(array, dtype=torch.int64, device=device)
            for array in (lists.values, lists.offsets)
        )

    def __len__(self) -> int:
        return len(self.lists)

    @cached_property
    def owners(self) -> Tensor:
        return torch.from_numpy(self.lists.owners).to(self.members.device)

    def gather(self, table: Tensor) -> Tensor:
        """Each member's row."""
        return table.index_select(0, self.members)

    def dots(self, queries: Tensor, table: Tensor) -> Tensor:
        """Each member's row, times the query of its list."""
        dots: Tensor = _Dots.apply(queries, table, self)
        return dots

    def total(self, values: Tensor) -> Tensor:
        """Each list's sum of `values`, which has an entry or a row for each member."""
        return values.new_zeros(len(self), *values.shape[1:]).index_add_(0, self.owners, values)

    def maximum(self, values: Tensor) -> Tensor:
        """Like `total`. An empty list gives zeros."""
        # Torch's own gradient of a maximum takes several times as long as that of this mean of the highest.
        is_highest = self._highest(values).eq_(values.detach())
        return self.total(values * is_highest) / self.total(is_highest).clamp_(min=1)

    def softmax(self, scores: Tensor) -> Tensor:
        shares = (scores - self._highest(scores)).exp()
        return shares / self.total(shares).index_select(0, self.owners)

    def sum(self, table: Tensor, weights: Tensor | Floats | None = None) -> Tensor:
        """The weighted sum of each list's rows. An empty list gives zeros."""
        if weights is None:
            weights = table.new_ones(len(self.members))
        sums: Tensor = _Sums.apply(table, torch.as_tensor(weights).to(table), self)
        return sums

    def mean(self, table: Tensor) -> Tensor:
        return self.sum(table) / self._offsets.diff().clamp(min=1)[:, None]

    def _highest(self, values: Tensor) -> Tensor:
        """For each member, the highest value in its list. It has no gradient."""
        index = self.owners.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
        lowest = values.new_full((len(self), *values.shape[1:]), -torch.inf)
        return lowest.scatter_reduce_(0, index, values.detach(), "amax").index_select(0, self.owners)

    def _sums(self, table: Tensor, weights: Tensor) -> Tensor:
        # With strided inputs, torch takes a far slower path.
        return nn.functional.embedding_bag(
            self.members,
            table.detach().contiguous(),
            self._offsets,
            mode="sum",
            per_sample_weights=weights.contiguous(),
            include_last_offset=True,
        )

    def _dots(self, queries: Tensor, table: Tensor) -> Tensor:
        """They are the gradient of `_sums` to its weights, which torch finds without copying a row."""
        with torch.enable_grad():
            weights = table.new_zeros(len(self.members), requires_grad=True)
            return torch.autograd.grad(self._sums(table, weights), weights, queries.contiguous())[0]

    def _transposed_sums(self, vectors: Tensor, weights: Tensor, rows: int) -> Tensor:
        """For each of a table's rows, the weighted sum of the vectors of the lists that hold it."""
        lists = self.lists
        places = csr_array((np.arange(len(lists.values)), lists.values, lists.offsets), (len(lists), rows))
        by_row = places.T.tocsr()
        holders = Groups(Ragged.from_csr(by_row), vectors.device)
        return holders._sums(
            vectors, weights.index_select(0, torch.from_numpy(by_row.data).to(weights.device))
        )


class _Sums(torch.autograd.Function):
    """Torch's own gradient to the table sorts the members, which takes several times as long."""

    @staticmethod
    def forward(context: Any, table: Tensor, weights: Tensor, groups: Groups) -> Tensor:
        context.save_for_backward(table, weights)
        context.groups = groups
        return groups._sums(table, weights.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        (table, weights), groups = context.saved_tensors, context.groups
        of_table, of_weights, _ = context.needs_input_grad
        return (
            groups._transposed_sums(gradient, weights, len(table)) if of_table else None,
            groups._dots(gradient, table) if of_weights else None,
            None,
        )


class _Dots(torch.autograd.Function):
    """Autograd would keep both rows of every pair."""

    @staticmethod
    def forward(context: Any, queries: Tensor, table: Tensor, groups: Groups) -> Tensor:
        context.save_for_backward(queries, table)
        context.groups = groups
        return groups._dots(queries, table)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (queries, table), groups = context.saved_tensors, context.groups
        return groups._sums(table, gradient), groups._transposed_sums(queries, gradient, len(table)), None


def distinct(*lists: Ragged) -> tuple[Ints, list[Ragged]]:
    """The values that the lists hold, and the lists as positions among those, so each is encoded once."""
    positions, values = pd.factorize(np.concatenate([ragged.values for ragged in lists]), sort=True)
    parts = np.split(positions, np.cumsum([len(ragged.values) for ragged in lists[:-1]], dtype=np.int64))
    return values, [Ragged(part, ragged.offsets) for part, ragged in zip(parts, lists, strict=True)]
