"""Printing to stdout. Everything is printed as plain text, since any name may be a user's."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from socialbench.core.display import printable

_UNBOUNDED_WIDTH = 10_000


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), right: Sequence[int] = ()) -> None:
    """`right` lists the columns to align right."""
    cells = [[Text(printable(str(cell))) for cell in row] for row in rows]
    layout = Table(box=None, show_header=bool(header), header_style="dim", padding=(0, 0, 0, 2))
    for column in range(len(header or cells[0])):
        name = Text(printable(header[column]) if header else "")
        layout.add_column(name, justify="right" if column in right else "left", overflow="fold")
    for row in cells:
        layout.add_row(*row)
    console = _console()
    with console.capture() as drawn:
        console.print(layout)
    sys.stdout.writelines(line.rstrip() + "\n" for line in drawn.get().splitlines())


def print_json(result: Any) -> None:
    """Print a dataclass, or a list of them."""
    print(json.dumps(result, default=asdict, indent=2))


def _console() -> Console:
    # A pipe has no width to wrap at, and its reader wants one row a line.
    return Console(width=None if sys.stdout.isatty() else _UNBOUNDED_WIDTH)
