"""Progress bars on stderr. They nest, vanish when done, and are drawn only on a terminal."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

_Item = TypeVar("_Item")


@cache
def _display() -> Progress:
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


@contextmanager
def bar(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar during the block, and yield the function that advances it. Without a total it pulses."""
    display = _display()
    if display.disable:
        yield lambda _amount: None
        return
    display.start()
    task = display.add_task(description, total=total)
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def track(items: Collection[_Item], description: str) -> Iterator[_Item]:
    with bar(description, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
