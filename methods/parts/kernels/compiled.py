"""Compiling inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from socialbench.cache.code_digests import digest_code

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, keep the machine code on disk, and run without the interpreter's lock."""
    # numba notices an edit to a kernel's own file, but not to one that it calls. Its cache goes by name.
    function.__qualname__ += f"_{digest_code(function.__module__)[:12]}"
    return cast("_Function", njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: _Function) -> _Function:
    """A piece of a kernel, compiled into each caller."""
    return cast("_Function", njit(error_model="numpy", forceinline=True)(function))
