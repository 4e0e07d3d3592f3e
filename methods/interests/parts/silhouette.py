"""Choosing the number of clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from socialbench.core.arrays import Bools, Ints, permutation
from socialbench.core.progress import track

_SAMPLE = 5000
STARTS = 3
"""The most K-means starts for each number of clusters that is tried."""


def sample_rows(usable: Bools, seed: int) -> Ints:
    """A sample of the usable rows, small enough that all their distances fit in memory."""
    order = permutation(len(usable), seed)
    return order[usable[order]][:_SAMPLE]


def silhouettes(sample: Any, most: int, cluster: Callable[[int], Ints]) -> dict[int, float]:
    """The mean silhouette of each number of clusters, from two up. `cluster` labels the sample."""
    distances, scores = pairwise_distances(sample), {min(2, most): -1.0}
    for count in track(range(2, min(most + 1, len(distances))), "Choosing the number of clusters"):
        if len(np.unique(labels := cluster(count))) > 1:
            scores[count] = round(silhouette_score(distances, labels, metric="precomputed"), 6)
    return scores


def by_silhouette(sample: Any, most: int, cluster: Callable[[int], Ints]) -> int:
    """The number of clusters with the highest silhouette. Ties go to the fewest."""
    scores = silhouettes(sample, most, cluster)
    return max(scores, key=scores.__getitem__)
