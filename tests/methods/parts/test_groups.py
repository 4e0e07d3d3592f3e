"""Ragged batches, against a plain computation on each list."""

import pytest
import torch

from socialbench.methods.parts.lists import ragged
from socialbench.methods.parts.neural.groups import Groups, distinct

LISTS = [[2, 0, 2], [], [1], [0, 1]]
GROUPS = Groups(ragged(LISTS), torch.device("cpu"))


def normal(*shape):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize(
    ("found", "plain"),
    [
        (GROUPS.sum, lambda rows: rows.sum(dim=0)),
        (GROUPS.mean, lambda rows: rows.mean(dim=0)),
        (lambda table: GROUPS.maximum(GROUPS.gather(table)), lambda rows: rows.amax(dim=0)),
    ],
    ids=["sum", "mean", "maximum"],
)
def test_pooling_and_its_gradient_are_right_with_repeats_and_empty_lists(found, plain):
    table = normal(5, 3).requires_grad_()
    expected = torch.stack([plain(table[rows]) if rows else table.new_zeros(3) for rows in LISTS])
    assert torch.allclose(found(table), expected)
    assert torch.autograd.gradcheck(found, table)


def test_weighted_sums_and_dots_have_the_right_gradients():
    queries, table, weights = (normal(*shape).requires_grad_() for shape in ((4, 3), (5, 3), (6,)))
    expected = (queries[GROUPS.owners] * table[GROUPS.members]).sum(dim=1)
    assert torch.allclose(GROUPS.dots(queries, table), expected)
    assert torch.autograd.gradcheck(GROUPS.dots, (queries, table))
    assert torch.autograd.gradcheck(GROUPS.sum, (table, weights))


def test_distinct_values_are_sorted_however_large():
    values, (first, second) = distinct(ragged([[10**15, 3], []]), ragged([[7, 3]]))
    assert (values.tolist(), first.values.tolist(), second.values.tolist()) == (
        [3, 7, 10**15],
        [2, 0],
        [1, 0],
    )
