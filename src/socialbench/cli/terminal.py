"""Printing to stdout. Everything is printed as plain text, since any name may be a user's."""

import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

_UNBOUNDED_WIDTH = 10_000
SIMULATED = "simulated data: no evidence about people"


def printable(text: str, keep: str = "") -> str:
    """`text` with its control characters spelt out, so that it can't steer the terminal."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) == "Cc" and char not in keep else char
        for char in text
    )


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Sequence[int] = ()) -> None:
    """`right` lists the columns to align right."""
    cells = [[Text(printable(str(cell))) for cell in row] for row in rows]
    grid = Table(box=None, show_header=bool(header), header_style="dim", padding=(0, 0, 0, 2))
    for column in range(len(header or cells[0])):
        name = Text(header[column] if header else "")
        grid.add_column(name, justify="right" if column in right else "left", overflow="fold")
    for row in cells:
        grid.add_row(*row)
    console = _console()
    with console.capture() as drawn:
        console.print(grid)
    sys.stdout.writelines(line.rstrip() + "\n" for line in drawn.get().splitlines())


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def interval(bounds: tuple[float, float] | None) -> str:
    return f"{number(bounds[0])} to {number(bounds[1])}" if bounds else ""


def options(values: Mapping[str, object]) -> str:
    """As they are typed after --set and --protocol."""
    return " ".join(
        f"{name}={str(value).lower() if isinstance(value, bool | None) else value}"
        for name, value in values.items()
    )


def _console() -> Console:
    # A pipe has no width to wrap at, and its reader wants one row a line.
    return Console(width=None if sys.stdout.isatty() else _UNBOUNDED_WIDTH)
