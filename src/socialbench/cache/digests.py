"""SHA-256 digests of files, values and columns, equal on every machine."""

import hashlib
import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_json(value: object) -> str:
    return digest_bytes(json.dumps(value, sort_keys=True).encode())


def digest_arrays(arrays: Iterable[NDArray[Any]]) -> str:
    """Each array holds numbers, texts, or tuples of texts."""
    return digest_json([digest_bytes(_canonical_bytes(array)) for array in arrays])


def _canonical_bytes(array: NDArray[Any]) -> bytes:
    if array.dtype != object:
        # NaN has many bit patterns, and processors differ in which one they produce.
        return np.where(np.isnan(array), np.nan, array).astype("<f8").tobytes()
    texts = array.tolist()
    prefix = b""
    if texts and isinstance(texts[0], tuple):
        prefix, texts = _lengths(texts), list(chain.from_iterable(texts))
    return prefix + _lengths(texts) + "".join(texts).encode()


def _lengths(items: list[Any]) -> bytes:
    return np.fromiter(map(len, items), "<i8", len(items)).tobytes()
