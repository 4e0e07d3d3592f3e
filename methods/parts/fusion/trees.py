"""The boosted trees of the fusions for hashtags and for topics."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingClassifier

from socialbench.arrays import Bools, Floats
from socialbench.settings import Search, Settings

_SMALLEST_LEAF = 50


class TreeSettings(Settings):
    trees: Annotated[int, Search(50, 600, log=True)] = Field(default=300, ge=1, le=10_000)
    """How many are boosted."""
    leaves: Annotated[int, Search(8, 64, log=True)] = Field(default=32, ge=2, le=1024)
    """Of each tree."""
    rate: Annotated[float, Search(0.02, 0.2, log=True)] = Field(default=0.04, gt=0, le=1)
    """The share of its step that each tree takes."""


def boosted(
    features: list[Floats], answers: list[Bools], settings: TreeSettings, seed: int
) -> Callable[[Floats], Floats]:
    """From features to probabilities. With too few examples of either answer, it gives the first feature."""
    right = np.concatenate([np.zeros(0, bool), *answers])
    if np.bincount(right, minlength=2).min() < _SMALLEST_LEAF:
        return lambda rows: rows[:, 0].astype(float)
    trees = HistGradientBoostingClassifier(
        learning_rate=settings.rate,
        max_iter=settings.trees,
        max_leaf_nodes=settings.leaves,
        min_samples_leaf=_SMALLEST_LEAF,
        l2_regularization=10.0,
        max_features=0.3,
        early_stopping=False,
        random_state=seed,
    ).fit(np.concatenate(features), right)
    return lambda rows: np.asarray(trees.predict_proba(rows)[:, 1])
