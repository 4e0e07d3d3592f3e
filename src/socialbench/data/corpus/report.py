"""Telling the user, once, all that reading their files has found."""

import logging
from collections.abc import Iterable

from socialbench.data.corpus.origin import Fault, Origin
from socialbench.errors import InputError

log = logging.getLogger(__name__)

_MOST_FAULTS = 20
_SKIPPING = "To import the other rows, use: bench data import --skip-bad-rows"


def refuse_faults(origins: Iterable[Origin], advice: str = "") -> None:
    """Raises one error that has every kind of fault, if there is any."""
    if faults := _faults(origins):
        heading = "several things are wrong." if len(faults) > 1 else ""
        raise InputError("\n".join([heading, *faults, advice]).strip())


def report(origins: Iterable[Origin], skip_bad_rows: bool | None = None) -> None:
    """Refuses the faults, or logs them if they are skipped; and logs what was converted or left empty.

    `skip_bad_rows` is None where the user has no such choice.
    """
    distinct = {id(origin): origin for origin in origins}.values()
    if not skip_bad_rows:
        refuse_faults(distinct, "" if skip_bad_rows is None else _SKIPPING)
    elif faults := _faults(distinct):
        log.warning("Skipped as bad:\n%s", "\n".join(f"  {fault}" for fault in faults))
    lines = []
    for origin in distinct:
        changes = [
            f"  {f'{column}: ' if column else ''}{cells:,} {change}"
            for (column, change), cells in origin.changes.items()
        ]
        lines += [f"In {origin.name}:", *changes] if changes else []
    if lines:
        log.warning("%s", "\n".join(lines))


def _faults(origins: Iterable[Origin]) -> list[str]:
    faults = [_described(origin, *fault) for origin in origins for fault in origin.faults.items()]
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS:] = [f"There are {len(faults) - _MOST_FAULTS:,} more kinds of fault."]
    return faults


def _described(origin: Origin, cause: str, fault: Fault) -> str:
    (number, value), *others = fault.examples.items()
    first = f"{origin.place(number)}: {cause.replace('{}', value, 1)}."
    if not others:
        return first
    places = (
        origin.place(number).removeprefix(f"{origin.name}, ") + f" ({value})" * ("{}" in cause)
        for number, value in others
    )
    return f"{first} In all, {fault.rows:,} rows have this fault, such as {', '.join(places)}."
