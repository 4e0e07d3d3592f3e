"""SHA-256 digests of files, values and columns, equal on every machine."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_json(value: object) -> str:
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def digest_arrays(arrays: Iterable[Any]) -> str:
    """Each array holds numbers, texts, or tuples of texts. Texts may also be an Arrow array."""
    return digest_json([_digest_parts(_canonical_parts(array)) for array in arrays])


def _digest_parts(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def _canonical_parts(array: Any) -> Iterator[Any]:
    # Imported here, since `bench --help` needs this module.
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, np.ndarray):
        if array.dtype != object:
            # NaN has many bit patterns, and processors differ in which one they produce.
            yield np.where(np.isnan(array), np.nan, array).astype("<f8").tobytes()
            return
        if len(array) and isinstance(array[0], tuple):
            yield np.fromiter(map(len, array), "<i8", len(array)).tobytes()
            array = list(chain.from_iterable(array))
        array = pa.array(array, pa.large_string())
    yield np.asarray(pc.utf8_length(array), "<i8").tobytes()
    if len(array):
        _, offsets, content = array.buffers()
        start, stop = np.frombuffer(offsets, np.int64)[[array.offset, array.offset + len(array)]]
        yield content[start:stop]
