"""A run as it was asked for, with every name and option checked before any data is read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from socialbench import registry
from socialbench.errors import InputError
from socialbench.method import Method
from socialbench.settings import Settings
from socialbench.task import Task

Options = Mapping[str, object]


@dataclass(frozen=True, eq=False)
class Plan:
    task_name: str
    task: type[Task]
    protocol: Options
    """As given: a dataset's own defaults still go underneath."""
    method_name: str
    method: type[Method[Any, Any]]
    catalogued: bool
    needs: tuple[str, ...]
    settings: Settings
    seed: int

    @classmethod
    def make(
        cls, task: str, method: str | type[Method[Any, Any]], settings: Options, protocol: Options, seed: int
    ) -> Self:
        task_entry = registry.find_task(task)
        needs: tuple[str, ...] = ()
        if isinstance(method, str):
            entry = registry.find_method(task_entry, method)
            name, method_type, needs = entry.name, registry.load_method(entry), entry.needs
        elif isinstance(method, type) and issubclass(method, Method):
            name, method_type = method.__name__, method
        else:
            raise InputError(f"a method is a name or a subclass of its family's base class, not {method!r}.")
        if not 0 <= seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}.")
        task_type = registry.load_task(task_entry)
        task_type.protocol_type().parse(protocol, f"{task} protocol option")
        parsed = method_type.settings_type().parse(settings, f"{name} setting")
        return cls(task, task_type, protocol, name, method_type, isinstance(method, str), needs, parsed, seed)

    def file_stem(self, dataset: str, digest: str) -> str:
        names = (re.sub(r"[^\w-]", "_", name)[:40] for name in (self.task_name, dataset, self.method_name))
        return f"{'.'.join(names)}-{digest[:12]}"
