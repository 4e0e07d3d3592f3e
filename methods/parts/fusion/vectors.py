"""Steps on rows of unit length that more than one fusion takes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Sparse

from ..kernels.largest import largest

_GRID = 2048


def principal_axes(vectors: Floats, dimensions: int) -> Callable[[Floats], Floats]:
    """What centres vectors, turns them to the main axes of these, and scales them to unit length."""
    mean = vectors.mean(axis=0, dtype=float)
    centred = vectors - mean
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :dimensions]
    return lambda some: normalize((some - mean) @ axes)


def nearest(cosines: Any, count: int) -> Sparse:
    """Each row's `count` largest values, if they are above zero. The rest are dropped."""
    columns, values = largest(cosines, count)
    return csr_array((values, columns.values, columns.offsets), cosines.shape)


def exact(vectors: Floats) -> Floats:
    """Unit vectors on a grid, so that their products have no rounding, and are the same in every batch.

    A tree would turn the least difference into another leaf.
    """
    return np.asarray((normalize(vectors) * _GRID).round() / _GRID, np.float32)


def rarity_weighting(counts: Sparse) -> Callable[[Sparse], Sparse]:
    """Sublinear TF-IDF at unit length, with the rarities of these counts' columns."""
    rarity = diags_array(np.log((counts.shape[0] + 1) / (counts.sign().sum(axis=0) + 0.5)))
    return lambda some: csr_array(normalize(some.log1p() @ rarity), dtype=np.float32)


def rarity_weighted(counts: Sparse) -> Sparse:
    return rarity_weighting(counts)(counts)
