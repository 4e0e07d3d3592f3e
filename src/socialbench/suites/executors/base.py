"""What an executor implements."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

from socialbench.running.run import Run
from socialbench.suites.messages import Reply, RunRequest, UserMethod


class Executor(ABC):
    def __init__(self) -> None:
        self.closing = threading.Event()
        """Once it is set, every `execute` returns soon."""

    @abstractmethod
    def workers(self) -> list[Hashable]:
        """Each takes one job at a time. Raises `RunError` if there is none, and none will come."""

    @abstractmethod
    def execute(self, worker: Any, request: RunRequest, run: Run, code: UserMethod | None) -> Reply:
        """Leaves the run's files in the results folder. Each call has its own thread."""

    @abstractmethod
    def close(self) -> None: ...
