"""What a worker is asked to do, and what it answers. Both are plain data, since they cross processes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Status = Literal["ran", "reused", "skipped", "failed", "waiting"]


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    gigabytes: float | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """One run, as a suite asks for it."""

    task: str
    method: str
    settings: dict[str, Any]
    protocol: dict[str, Any]
    seed: int
    budget: int
    limits: Limits
    dataset: str | Path
    encoding: str | None


@dataclass(frozen=True, eq=False)
class Order(Request):
    results: Path
    digests: dict[str, str]
    """What the data and code must be, for the record to be the one that was asked for."""
    versions: dict[str, str]
    is_own_code: bool
    folder: Path = field(default_factory=Path.cwd)
    """Where the method's relative paths start."""
    sent: dict[str, Any] | None = None
    """What `received_dataset` needs besides the file, if `dataset` was sent to the worker."""


@dataclass(frozen=True)
class Reply:
    status: Status
    cause: str = ""
    bad_input: bool = False
