import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from socialbench.core.sparse_scores import SparseScores
from socialbench.evaluation.ties import best_columns, best_scores


@pytest.mark.parametrize("levels", [1, 3, 500, 10**9])
def test_wide_rows_rank_as_a_full_sort_does_whatever_their_ties(levels):
    scores = np.random.RandomState(0).randint(levels, size=(6, 9000)).astype(float)
    scores[0] = 0
    order = best_columns(np.zeros_like(scores), 9000)
    ranks = np.argsort(-np.take_along_axis(scores, order, axis=1), axis=1, kind="stable")[:, :10]
    assert np.array_equal(best_columns(scores, 10), np.take_along_axis(order, ranks, axis=1))


def test_batches_move_no_tie():
    scores = np.random.RandomState(0).randint(4, size=(8, 30)).astype(float)
    assert np.array_equal(best_columns(scores[5:], 10, np.arange(5, 8)), best_columns(scores, 10)[5:])


@pytest.mark.parametrize("tied", [[0, 1], [0, 1, 2, 3], [3, 40, 41, 77, 99], list(range(100))])
def test_each_tied_column_comes_first_as_often(tied):
    scores = np.zeros((20_000, 100))
    scores[:, tied] = 1
    wins = np.bincount(best_columns(scores, 1)[:, 0], minlength=100)[tied]
    assert stats.chisquare(wins).pvalue > 0.001


@pytest.mark.parametrize("width", [4, 60, 3000])
@pytest.mark.parametrize("levels", [1, 3, 1000])
def test_sparse_scores_rank_as_their_dense_form(width, levels):
    rng, seeds = np.random.default_rng(0), np.arange(40) * 7
    own, barred = (csr_array(rng.random((40, width)) < 5 / width, dtype=float) for _ in range(2))
    own.data[:] = rng.integers(-levels, levels + 1, own.nnz)
    scores = SparseScores(own, rng.integers(levels, size=width).astype(float))
    for given in (barred, csr_array(own.shape)):
        found, expected = (best_scores(form, given, 10, seeds) for form in (scores, np.asarray(scores)))
        assert np.array_equal(found, expected)


def test_sparse_scores_act_as_an_array():
    scores, dense = SparseScores(csr_array(np.eye(2)), np.array([0.5, 0])), np.array([[1.5, 0], [0.5, 1]])
    assert np.array_equal(2 * scores + scores - np.ones(2), 3 * dense - 1)
    assert (len(scores), scores[1, 0], scores.sum(), np.argmax(scores)) == (2, 0.5, 3, 0)
    scores += 1
    assert np.array_equal(scores, dense + 1)
