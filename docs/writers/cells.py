from collections.abc import Iterable, Sequence

from socialbench.core.display import number
from socialbench.reporting.boards import Row


def score(row: Row) -> str:
    return number(row.score, 3) + "\\*" * row.tied_with_best


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
