"""The leaderboard as Markdown and as LaTeX."""

import re
from collections.abc import Iterable, Sequence

from socialbench.display import interval, latex, markdown, number
from socialbench.reporting.boards import Board, Row
from socialbench.reporting.grids import Grid, grids

_DIGITS = 3
_LONGEST_WORD = 15
# LaTeX gives up if too many tables wait for their page.
_FLOATS_AT_ONCE = 15
_LATEX_HEAD = "% Needs \\usepackage{booktabs,tabularx}. For names in other scripts, use XeLaTeX.\n"


def leaderboard_markdown(boards: Iterable[Board], metrics: Sequence[str] = ()) -> str:
    """One table for each board. `metrics` are shown beside the main one."""
    return "\n".join(map(_markdown_table, grids(boards, metrics)))


def leaderboard_latex(boards: Iterable[Board], metrics: Sequence[str] = ()) -> str:
    """One floating table for each board, to \\input. `metrics` are shown beside the main one."""
    tables = list(map(_latex_table, grids(boards, metrics)))
    for position in range(_FLOATS_AT_ONCE, len(tables), _FLOATS_AT_ONCE):
        tables[position] = "\\clearpage\n" + tables[position]
    return "\n".join([_LATEX_HEAD, *tables])


def _header(grid: Grid) -> list[str]:
    return ["Rank", "Method", grid.board.first.metric, "95% interval", *grid.metrics, "Seeds", "Seconds"]


def _cells(row: Row, grid: Grid) -> list[str]:
    return [
        f"{row.rank or '-'}{'*' if row.tied_with_best else ''}",
        row.first.label,
        number(row.score, _DIGITS),
        interval(row.interval, _DIGITS),
        *(number(row.metrics.get(name), _DIGITS) for name in grid.metrics),
        str(len(row.records)),
        number(row.seconds, 1),
    ]


def _markdown_table(grid: Grid) -> str:
    def line(cells: Iterable[str], is_bold: bool = False) -> str:
        escaped = [
            f"**{own}**" if is_bold and place == 2 else own for place, own in enumerate(map(markdown, cells))
        ]
        return f"| {' | '.join(escaped)} |"

    header = _header(grid)
    rule = "|---:|---|" + "---:|" * (len(header) - 2)
    rows = [line(_cells(row, grid), row.tied_with_best) for row in grid.board.rows]
    notes = [f"\n{markdown(note)}" for note in grid.notes]
    return "\n".join([f"## {markdown(grid.title)}\n", line(header), rule, *rows, *notes, ""])


def _latex_table(grid: Grid) -> str:
    """As wide as the line. The methods' names take what the numbers leave, and wrap."""

    def line(cells: Iterable[str], is_bold: bool = False) -> str:
        rank, name, score, bounds, *others = map(latex, cells)
        cells = (
            rank,
            _breakable(name),
            rf"\textbf{{{score}}}" if is_bold else score,
            bounds.replace(" to ", "--"),
        )
        return "    " + " & ".join([*cells, *others]) + r" \\"

    header = _header(grid)
    columns = r"@{}r>{\raggedright\arraybackslash}X" + "r" * (len(header) - 2) + "@{}"
    lines = [
        r"\begin{table}[htbp]",
        r"  \centering\footnotesize\setlength{\tabcolsep}{4pt}\sloppy",
        rf"  \caption{{{latex('. '.join([grid.title, *grid.notes]))}.}}",
        rf"  \begin{{tabularx}}{{\linewidth}}{{{columns}}}",
        r"    \toprule",
        line(header),
        r"    \midrule",
        *(line(_cells(row, grid), row.tied_with_best) for row in grid.board.rows),
        r"    \bottomrule",
        r"  \end{tabularx}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _breakable(escaped: str) -> str:
    """TeX would not break a long setting, such as a model's name."""
    return " ".join(
        re.sub(r"([=/+])", r"\1\\allowbreak{}", word) if len(word) > _LONGEST_WORD else word
        for word in escaped.split(" ")
    )
