"""A benchmark suite for profiling social-media users.

Each name is imported when it is first used, so that `bench --help` loads no heavy library.
"""

import ast
import functools
import pathlib
from importlib import import_module
from typing import TYPE_CHECKING

from socialbench.core import started as started

if TYPE_CHECKING:
    from socialbench.api import *  # noqa: F403
else:

    @functools.cache
    def _homes() -> dict[str, str]:
        """The module of each public name. Importing `api` itself would load them all."""
        statements = ast.parse(pathlib.Path(__file__).with_name("api.py").read_bytes()).body
        imports = (statement for statement in statements if isinstance(statement, ast.ImportFrom))
        return {alias.name: statement.module for statement in imports for alias in statement.names}

    def __getattr__(name: str) -> object:
        if name == "testing":
            return import_module("socialbench.testing")
        if name == "__all__":
            return sorted(_homes())
        if name in _homes():
            return getattr(import_module(_homes()[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(_homes())
