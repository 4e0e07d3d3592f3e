"""The failures that are reported as a message, each with its exit code."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES, _LONGEST_NAME = 50, 80


class BenchError(Exception):
    """A failure whose message tells the whole story, so no traceback is shown."""

    exit_code = 1


class RunError(BenchError):
    """A run, download or check failed."""


class InputError(BenchError):
    """A name, setting or file that the user gave is wrong."""

    exit_code = 2


class EmptyFileError(InputError):
    """A file has nothing in it, which among many files is no fault."""


class DoesNotFitError(InputError):
    """The dataset lacks something that the task or the method needs."""


class OtherFamilyError(InputError):
    """The method is sound, but for another task."""


class MissingExtraError(InputError):
    """An optional group of libraries is not installed."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name, pointing at the nearest valid one."""
    choices = sorted(set(valid))
    if not choices:
        return InputError(f"unknown {kind} {name!r}: there are none.")
    nearest = get_close_matches(name.lower(), choices, n=5, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    if len(choices) > _MOST_CHOICES:
        shown = listed(dict.fromkeys([*nearest, *choices]), 5)
    else:
        shown = listed(choices, _MOST_CHOICES)
    return InputError(f"unknown {kind} {name!r}.{hint} Choose from: {shown}.")


def listed(names: Iterable[str], most: int = 10) -> str:
    """The first few names, and a count of the rest."""
    every = list(names)
    shown = ", ".join(
        name if len(name) <= _LONGEST_NAME else f"...{name[-_LONGEST_NAME:]}" for name in every[:most]
    )
    return f"{shown} and {len(every) - most:,} more" if len(every) > most else shown
