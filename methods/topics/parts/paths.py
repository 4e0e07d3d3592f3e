"""A bounded number of paths from a root to each topic, of which a DAG may have exponentially many."""

from graphlib import TopologicalSorter
from itertools import chain, islice, zip_longest

import numpy as np

from socialbench.core.arrays import Ragged

from ...parts.lists import ragged

_LONGEST = 24


def root_paths(parents: Ragged, most: int) -> tuple[Ragged, Ragged]:
    """Each topic's paths, by number; and each path's topics, from the top down.

    A topic's parents take turns to give their next path, the parent nearest to a root first.
    """
    paths_to: dict[int, list[tuple[int, ...]]] = {}
    above = {topic: parents[topic].tolist() for topic in range(len(parents))}
    for topic in TopologicalSorter(above).static_order():
        inherited = [paths_to[parent] for parent in above[topic]]
        inherited.sort(key=lambda paths: (len(paths[0]), paths[0]))
        in_turn = filter(None, chain.from_iterable(zip_longest(*inherited)))
        paths_to[topic] = [(*path, topic)[-_LONGEST:] for path in islice(in_turn, most)] or [(topic,)]
    paths = [paths_to[topic] for topic in above]
    offsets = np.cumsum([0, *map(len, paths)])
    return Ragged(np.arange(offsets[-1]), offsets), ragged(list(chain.from_iterable(paths)))
