"""The cache of label-free representations, which all folds, tasks, methods and processes share."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from socialbench.cache.code_digests import digest_code
from socialbench.cache.digests import digest_json
from socialbench.cache.storage import DAMAGED_ZIP, atomic_write, building, cache_folder
from socialbench.core.arrays import Floats
from socialbench.core.notes import notes
from socialbench.registry.versions import versions


def cached_vectors(compute: Callable[[], Floats], *depends_on: object) -> Floats:
    """What `compute` returns, from the disk if its code, the libraries and `depends_on` are as before.

    `depends_on` is JSON: the digests of the inputs, the settings and the seed. It never holds a label.
    """
    key = digest_json([compute.__qualname__, digest_code(compute.__module__), versions(), depends_on])
    path = cache_folder() / "representations" / f"{key[:32]}.npz"
    with building(path):
        vectors = _read(path)
        if vectors is None:
            start = time.perf_counter()
            vectors = compute()
            with atomic_write(path) as scratch, scratch.open("wb") as file:
                np.savez(file, vectors=vectors, seconds=time.perf_counter() - start)
    return vectors


def _read(path: Path) -> Floats | None:
    """None if the entry is missing or fails its checksum, so that it is computed again."""
    try:
        with path.open("rb") as file, np.load(file) as stored:
            vectors: Floats = stored["vectors"]
            notes().reused_seconds += float(stored["seconds"])
    except DAMAGED_ZIP:
        return None
    return vectors
