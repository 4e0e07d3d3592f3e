"""A board as a title and rows of text, from which the terminal, Markdown and LaTeX are drawn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from socialbench.display import EARLIER_RULES, SIMULATED, TIES, TUNED, UNVERIFIED, options
from socialbench.errors import unknown_name
from socialbench.evaluation.rules import RULES

if TYPE_CHECKING:
    from socialbench.records import Record
    from socialbench.reporting.boards import Board


@dataclass(frozen=True, eq=False)
class Grid:
    title: str
    board: Board
    metrics: list[str]
    """Those to show beside the main one."""

    @property
    def notes(self) -> list[str]:
        records = [row.first for row in self.board.rows]
        needed = {
            UNVERIFIED: any(not own.verified for own in records),
            EARLIER_RULES: records[0].rules < RULES,
            TUNED: any(own.budget for own in records),
        }
        return [f"* {TIES}", *(note for note, is_needed in needed.items() if is_needed)]


def grids(boards: Iterable[Board], metrics: Sequence[str] = ()) -> list[Grid]:
    """A metric is shown on the boards that have it. Boards of one title are told apart by their digests."""
    boards = list(boards)
    known = {name for board in boards for name in board.first.metrics}
    for name in set(metrics) - known:
        raise unknown_name("metric", name, known)
    titles = Counter(title(board.first) for board in boards)

    def grid(board: Board) -> Grid:
        first = board.first
        version = f", data {first.digests.data[:8]}, split {first.digests.split[:8]}"
        shown = [name for name in dict.fromkeys(metrics) if name in first.metrics and name != first.metric]
        return Grid(title(first) + (version if titles[title(first)] > 1 else ""), board, shown)

    return list(map(grid, boards))


def title(record: Record) -> str:
    protocol = f" with {options(record.changed.protocol)}" if record.changed.protocol else ""
    simulated = f" ({SIMULATED})" if record.simulated else ""
    return f"{record.task} on {record.dataset}{protocol}{under_rules(record.rules)}{simulated}"


def under_rules(rules: int) -> str:
    return "" if rules == RULES else f" under rules {rules}"
