"""Joining ragged lists."""

from collections.abc import Sequence

import numpy as np

from socialbench.core.arrays import Ints, Ragged


def singletons(values: Ints) -> Ragged:
    return Ragged(values, np.arange(len(values) + 1))


def joined(first: Ragged, second: Ragged, shift: int = 0) -> Ragged:
    """Each list of `first`, extended by that of `second` with `shift` added to its values."""
    order = np.argsort(np.append(first.owners, second.owners), kind="stable")
    return Ragged(np.append(first.values, second.values + shift)[order], first.offsets + second.offsets)


def concatenate(parts: Sequence[Ragged]) -> Ragged:
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Ragged(np.concatenate([part.values for part in parts]), np.cumsum(lengths))
