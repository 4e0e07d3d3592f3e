"""Choosing the number of clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances, silhouette_score

from socialbench.arrays import Bools, Ints, shuffled
from socialbench.progress import track

_SAMPLE = 5000
STARTS = 3
"""The most that K-means makes for each number that is tried."""


def sample_rows(usable: Bools, seed: int) -> Ints:
    """Few enough that all their distances fit in memory."""
    order = shuffled(len(usable), seed)
    return order[usable[order]][:_SAMPLE]


def silhouettes(sample: Any, most: int, cluster: Callable[[int], Ints]) -> dict[int, float]:
    """The mean silhouette of each number of clusters, from two up. `cluster` labels the sample."""
    distances, found = pairwise_distances(sample), {min(2, most): -1.0}
    for count in track(range(2, min(most + 1, len(distances))), "Choosing the number of clusters"):
        if len(np.unique(labels := cluster(count))) > 1:
            found[count] = round(silhouette_score(distances, labels, metric="precomputed"), 6)
    return found


def by_silhouette(sample: Any, most: int, cluster: Callable[[int], Ints]) -> int:
    """The number of clusters with the highest. Ties go to the fewest."""
    found = silhouettes(sample, most, cluster)
    return max(found, key=found.__getitem__)
