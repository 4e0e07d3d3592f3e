"""The boosted trees of the fusions for hashtags and for topics."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from socialbench.arrays import Bools, Floats
from socialbench.settings import Search, Settings

_SMALLEST_LEAF = 50
_PLENTY = 100_000


class TreeSettings(Settings):
    trees: Annotated[int, Search(50, 600, log=True)] = Field(default=300, ge=1, le=10_000)
    """How many are boosted. With under 100,000 examples, as many of these as help on held-out ones."""
    leaves: Annotated[int, Search(8, 64, log=True)] = Field(default=32, ge=2, le=1024)
    """Of each tree."""
    rate: Annotated[float, Search(0.02, 0.2, log=True)] = Field(default=0.04, gt=0, le=1)
    """The share of its step that each tree takes."""


def boosted(
    features: list[Floats], answers: list[Bools], settings: TreeSettings, seed: int
) -> Callable[[Floats], Floats] | None:
    """From features to probabilities; or None, where trees can't be shown to beat the first feature."""
    right = np.concatenate([np.zeros(0, bool), *answers])
    if np.bincount(right, minlength=2).min() < _SMALLEST_LEAF:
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
    trees = settings.trees if len(rows) >= _PLENTY else _useful_trees(model, rows, right)
    if not trees:
        return None
    model.set_params(max_iter=trees).fit(rows, right)
    return lambda some: np.asarray(model.predict_proba(some)[:, 1])


def _useful_trees(model: HistGradientBoostingClassifier, rows: Floats, right: Bools) -> int:
    """On few rows, later trees learn noise. The last third says how many to keep."""
    cut = 2 * len(rows) // 3
    if any(len(np.unique(part)) < 2 for part in np.split(right, [cut])):
        return 0
    stages = [own[:, 1] for own in model.fit(rows[:cut], right[:cut]).staged_predict_proba(rows[cut:])]
    best = int(np.argmin([-np.log(np.where(right[cut:], own, 1 - own)).sum() for own in stages]))
    with_trees, without = (
        roc_auc_score(right[cut:], own) for own in (stages[best], first_feature(rows[cut:]))
    )
    return best + 1 if with_trees > without else 0


def first_feature(rows: Floats) -> Floats:
    return rows[:, 0].astype(float)
