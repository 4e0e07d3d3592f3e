"""The method's side of a run, as plain data that can cross processes."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from socialbench.errors import InputError


@dataclass(frozen=True)
class RunConfig:
    """Enough to name a run and to find its record, without importing the method."""

    method: str
    seed: int
    settings: dict[str, Any] = field(default_factory=dict)
    changed: dict[str, Any] = field(default_factory=dict)
    """The settings that name the run: those changed from their defaults, or held out of tuning."""
    budget: int = 0
    """The number of tuning trials."""
    is_tuned: bool = False
    """Whether there is a budget, and a setting to spend it on."""
    digest: str = ""
    """The digest of the method's code."""
    reusable: bool = False
    """Whether `digest` is known to cover all that the method depends on."""
    needs: tuple[str, ...] = ()
    extra: str = ""
    verified: bool = True


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}.")
    return int(seed)
