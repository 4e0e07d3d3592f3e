"""Compiling inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the machine code on disk, and run without the interpreter's lock."""
    return cast("_Function", njit(cache=True, nogil=True)(function))
