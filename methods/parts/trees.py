"""The boosted trees of the fusions for hashtags and for topics."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Bools, Floats
from socialbench.core.settings import Search, Settings

_SMALLEST_LEAF = 50
_ENOUGH_ROWS = 100_000
_GRID = 2048


class TreeSettings(Settings):
    trees: Annotated[int, Search(50, 600, log=True)] = Field(default=300, ge=1, le=10_000)
    """How many are boosted. With under 100,000 examples, as many of these as help on held-out ones."""
    leaves: Annotated[int, Search(8, 64, log=True)] = Field(default=32, ge=2, le=1024)
    """The most leaves that a tree has."""
    rate: Annotated[float, Search(0.02, 0.2, log=True)] = Field(default=0.04, gt=0, le=1)
    """The share of its step that each tree takes."""


def fit_trees(
    features: list[Floats], answers: list[Bools], settings: TreeSettings, seed: int
) -> Callable[[Floats], Floats] | None:
    """A function from features to probabilities; or None, if trees don't beat the first feature alone."""
    labels = np.concatenate([np.zeros(0, bool), *answers])
    if np.bincount(labels, minlength=2).min() < _SMALLEST_LEAF:
        return None
    rows = np.concatenate(features)
    model = HistGradientBoostingClassifier(
        learning_rate=settings.rate,
        max_iter=settings.trees,
        max_leaf_nodes=settings.leaves,
        min_samples_leaf=_SMALLEST_LEAF,
        l2_regularization=10.0,
        max_features=0.3,
        early_stopping=False,
        random_state=seed,
    )
    trees = settings.trees if len(rows) >= _ENOUGH_ROWS else _useful_trees(model, rows, labels)
    if not trees:
        return None
    model.set_params(max_iter=trees).fit(rows, labels)
    return lambda queries: np.asarray(model.predict_proba(queries)[:, 1])


def _useful_trees(model: HistGradientBoostingClassifier, rows: Floats, labels: Bools) -> int:
    """Early stopping on the last third of the rows, since later trees overfit a small set."""
    cut = 2 * len(rows) // 3
    if any(len(np.unique(part)) < 2 for part in np.split(labels, [cut])):
        return 0
    stages = [stage[:, 1] for stage in model.fit(rows[:cut], labels[:cut]).staged_predict_proba(rows[cut:])]
    best = int(np.argmin([-np.log(np.where(labels[cut:], stage, 1 - stage)).sum() for stage in stages]))
    auc, baseline = (roc_auc_score(labels[cut:], p) for p in (stages[best], first_feature(rows[cut:])))
    return best + 1 if auc > baseline else 0


def first_feature(rows: Floats) -> Floats:
    return rows[:, 0].astype(float)


def quantised(vectors: Floats) -> Floats:
    """Unit vectors rounded to a grid, so that their products are exact, and the same in every batch.

    A tree could turn the least rounding difference into another leaf.
    """
    return np.asarray((normalize(vectors) * _GRID).round() / _GRID, np.float32)
