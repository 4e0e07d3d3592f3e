"""What a worker is asked to do, and what it answers. Both are plain data, since they cross processes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from socialbench.errors import InputError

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


@dataclass(frozen=True, eq=False)
class Inspection:
    """To import a user's method, and describe it under each of a block's tasks and choices of settings."""

    method: str
    tasks: list[str]
    choices: list[dict[str, Any]]
    protocol: dict[str, Any]
    budget: int
    limits: Limits
    is_own_code = True


@dataclass(frozen=True)
class Variant:
    settings: dict[str, Any]
    changed: dict[str, Any]
    is_tuned: bool


@dataclass(frozen=True)
class Description:
    name: str
    digest: str
    reusable: bool
    variants: list[Variant]
    """One for each choice of settings."""
    file: Path | None
    """None for a method in an installed package, which has no `sources` or `reads` here either."""
    sources: dict[Path, bytes]
    reads: list[Path]
    notes: list[str]
    """What was logged meanwhile."""


@dataclass(frozen=True)
class Reply:
    status: Status
    cause: str = ""
    bad_input: bool = False
    descriptions: dict[str, Description | InputError] = field(default_factory=dict)
    """By task, in answer to an `Inspection`."""
