"""The package's requirements, and whether an optional group of them is installed."""

import re
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING

from socialbench.errors import MissingExtraError

if TYPE_CHECKING:
    from pydantic import AfterValidator


@cache
def requirements(extra: str = "") -> frozenset[str]:
    """The libraries that an extra adds; for "", those of the core."""
    lines = (line.partition("extra == ") for line in metadata.requires("socialbench") or ())
    wanted = [line for line, _, named in lines if named.strip("\"'") == extra]
    inner = [
        name for line in wanted if line.startswith("socialbench[") for name in re.findall(r"[\w-]+", line)[1:]
    ]
    names = {re.split(r"[^\w.-]", line)[0] for line in wanted} - {"socialbench"}
    return frozenset(names.union(*map(requirements, inner)))


def is_installed(extra: str) -> bool:
    return all(any(metadata.distributions(name=name)) for name in requirements(extra))


def install_hint(extra: str) -> str:
    return f'needs the {extra} extra. In your clone of socialbench, run: pip install ".[{extra}]"'


def require_extra(extra: str, user: str) -> None:
    if not is_installed(extra):
        raise MissingExtraError(f"{user} {install_hint(extra)}")


def needs_extra(extra: str, choice: str) -> "AfterValidator":
    """Annotates a setting, so that `choice`, as in "sampler=lda", is refused before any download."""
    # Imported here, since listing the catalogues needs no pydantic.
    from pydantic import AfterValidator

    def check(value: object) -> object:
        if value == choice.partition("=")[2]:
            require_extra(extra, choice)
        return value

    return AfterValidator(check)
