import numpy as np
import pytest

from socialbench.methods.hashtags.parts.kernels import bpr
from socialbench.methods.parts.kernels.sampling import new_state
from socialbench.methods.parts.kernels.simd import zero_matrix

FORMULAS = {
    bpr.PAIRWISE: lambda u, i, t, core: u @ t[:16] + i @ t[16:],
    bpr.CANONICAL: lambda u, i, t, core: (u * i * t).sum(),
    bpr.TUCKER: lambda u, i, t, core: np.einsum("abc,a,b,c", core.reshape(16, 16, 16), u, i, t),
}


@pytest.mark.parametrize("kind", FORMULAS)
def test_a_bpr_step_follows_the_gradient_of_the_log_sigmoid(kind):
    random, shapes = (
        np.random.RandomState(0),
        [(1, 16), (1, 16), (2, 32 if kind == bpr.PAIRWISE else 16), (256, 16)],
    )
    tables = [zero_matrix(*shape) for shape in shapes]
    for table in tables:
        table[:] = random.normal(0, 0.3, table.shape)
    before = [table.astype(float) for table in tables]

    def objective(users, items, tags, core):
        first, second = (FORMULAS[kind](users[0], items[0], tag, core) for tag in tags)
        return -np.logaddexp(0, second - first)

    factors, zero = bpr.Factors(kind, *tables), np.zeros(1, np.int64)
    assert bpr.contexts(factors, zero, zero)[0] @ tables[2][0] == pytest.approx(
        FORMULAS[kind](before[0][0], before[1][0], before[2][0], before[3]), abs=1e-5
    )
    posts, state = bpr.PostTags(zero, zero, zero, np.arange(2)), new_state(0)
    # A draw of the post's own tag is passed over.
    while np.array_equal(tables[2], before[2]):
        bpr.descend(posts, zero, factors, bpr.new_sampler(factors, 0), 1, 0.1, 0.0, state)
    for moved in range(3):
        direction = random.normal(0, 1e-6, shapes[moved])
        nudged = [table + direction if place == moved else table for place, table in enumerate(before)]
        expected = 0.1 * (objective(*nudged) - objective(*before))
        assert ((tables[moved] - before[moved]) * direction).sum() == pytest.approx(expected, rel=1e-2)
    assert (kind == bpr.TUCKER) != np.array_equal(tables[3], before[3])


@pytest.mark.parametrize(("mean_rank", "low", "high"), [(0, 0, 0.3), (10, 0.9, 1)])
@pytest.mark.parametrize("sign", [1, -1])
def test_adaptive_negatives_are_those_that_the_post_ranks_high(mean_rank, low, high, sign):
    users, items, tags = zero_matrix(1, 16), zero_matrix(1, 16), zero_matrix(1000, 32)
    users[0, 3], tags[:] = sign, np.random.RandomState(0).normal(0, 1, tags.shape)
    before, zero = tags.copy(), np.zeros(1, np.int64)
    factors = bpr.Factors(bpr.PAIRWISE, users, items, tags, zero_matrix(1, 16))
    posts = bpr.PostTags(zero, zero, zero, np.arange(2))
    bpr.descend(posts, zero, factors, bpr.new_sampler(factors, mean_rank), 100, 0.01, 0.0, new_state(0))
    drawn = sign * before[1:, 3][(tags != before).any(axis=1)[1:]]
    assert low <= (drawn > 1.5).mean() <= high
