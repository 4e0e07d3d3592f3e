"""A benchmark suite for profiling social-media users.

Each name is imported when it is first used, so that `bench --help` loads no heavy library.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from socialbench.core import started as started

if TYPE_CHECKING:
    from socialbench.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Python asks here first for a submodule too, as in `from socialbench import registry`.
        if name == "testing":
            return import_module("socialbench.testing")
        if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
            api = import_module("socialbench.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(import_module("socialbench.api").__all__)
