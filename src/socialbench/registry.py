"""The harness's only door to tasks, methods, datasets and suites."""

from __future__ import annotations

import logging
import tomllib
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar, cast

from socialbench.entries import DatasetEntry, MethodEntry, TaskEntry
from socialbench.errors import OtherFamilyError, unknown_name
from socialbench.extras import require_extra

if TYPE_CHECKING:
    from socialbench.data.dataset import Dataset
    from socialbench.method import Method
    from socialbench.task import Task

_TASKS = "socialbench.tasks"
_METHODS = "socialbench.methods"
_DATASETS = "socialbench.benchmarks.datasets"

_Entry = TypeVar("_Entry", TaskEntry, DatasetEntry)


def tasks() -> list[TaskEntry]:
    return list(import_module(f"{_TASKS}.catalogue").TASKS)


def methods(family: str | None = None) -> list[MethodEntry]:
    entries: list[MethodEntry] = import_module(f"{_METHODS}.catalogue").METHODS
    return [entry for entry in entries if family in (None, entry.family)]


def plug_ins() -> dict[str, metadata.EntryPoint]:
    """The methods of other installed packages. None can take a name of ours."""
    points = {point.name: point for point in metadata.entry_points(group=_METHODS)}
    for name in points.keys() & {entry.name for entry in methods()}:
        _warn_once(f"Ignoring {points.pop(name).value}: socialbench has a method named {name}.")
    return points


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", message)


def is_method_file(name: str) -> bool:
    return name.endswith(".py") or ".py:" in name


def datasets() -> list[DatasetEntry]:
    return list(import_module(f"{_DATASETS}.catalogue").DATASETS)


def suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder("socialbench.benchmarks.suites").glob("*.toml"))}


def suite_summary(path: Path) -> str:
    return str(tomllib.loads(path.read_text(encoding="utf-8")).get("description", ""))


def claims_file() -> Path:
    return _folder("socialbench.benchmarks") / "claims.toml"


def reference_folder() -> Path:
    """Where the reference records are: `results/reference`, or its copy in the wheel."""
    return _folder("socialbench.reference")


def find_task(name: str) -> TaskEntry:
    return _find("task", name, tasks())


def find_method(task: TaskEntry, name: str) -> MethodEntry:
    own = [entry.name for entry in methods(task.family)]
    if name not in own and any(entry.name == name for entry in methods()):
        raise OtherFamilyError(
            f"{name!r} is not a method of task {task.name}. Choose from: {', '.join(own)}."
        )
    if name not in own:
        raise unknown_name(f"{task.name} method", name, [*own, *plug_ins()])
    return methods(task.family)[own.index(name)]


def find_dataset(name: str) -> DatasetEntry:
    return _find("dataset", name, datasets())


def load_task(entry: TaskEntry) -> type[Task]:
    return cast("type[Task]", resolve_name(f"{_TASKS}.{entry.target}"))


def load_method(entry: MethodEntry) -> type[Method[Any, Any]]:
    if entry.extra:
        require_extra(entry.extra, entry.name)
    return cast("type[Method[Any, Any]]", resolve_name(f"{_METHODS}.{entry.target}"))


def load_estimator_adapter(family: str) -> Any:
    return resolve_name(f"{_METHODS}.{family}.estimator:Estimator")


def load_dataset(entry: DatasetEntry) -> Dataset:
    return cast("Dataset", resolve_name(f"{_DATASETS}.{entry.target}"))


def _find(kind: str, name: str, entries: list[_Entry]) -> _Entry:
    for entry in entries:
        if entry.name == name:
            return entry
    raise unknown_name(kind, name, (entry.name for entry in entries))


def _folder(package: str) -> Path:
    return Path(import_module(package).__path__[0])
