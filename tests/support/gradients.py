"""Checking a compiled update against finite differences of its loss."""

import numpy as np
import pytest
from scipy.special import log_expit

from socialbench.methods.parts.kernels.simd import zero_matrix

# So small that a pass of single steps equals one step on the summed loss.
RATE = 2e-4
DIMENSIONS = 20


def matrix(rows, seed):
    values = zero_matrix(rows, DIMENSIONS)
    values[:, :DIMENSIONS] = np.random.RandomState(seed).normal(0, 0.4, (rows, DIMENSIONS))
    return values


def logistic(vector, output, truth):
    return -log_expit(vector @ output if truth else -vector @ output)


def assert_descends(train, loss, *matrices):
    """`train` must move the matrices against the loss's gradient, and leave their padding alone."""
    before = [each.astype(float) for each in matrices]
    train()
    for moved, start in zip(matrices, before, strict=True):
        gradient = np.zeros(start.shape)
        for cell in np.ndindex(len(start), DIMENSIONS):
            value = start[cell]
            ends = []
            for nudge in (1e-5, -1e-5):
                start[cell] = value + nudge
                ends.append(loss(*before))
            start[cell], gradient[cell] = value, (ends[0] - ends[1]) / 2e-5
        assert np.abs(gradient).max() > 0.1
        assert (start - moved) / RATE == pytest.approx(gradient, abs=0.01 * np.abs(gradient).max())


def path_of(tree, leaf):
    link, leaves = tree[leaf], (len(tree) + 1) // 2
    while link >= 0:
        yield link // 2 - leaves, link % 2
        link = tree[link // 2]
