"""Every method's score on every board."""

from itertools import groupby

from socialbench import registry
from socialbench.display import TIES, options
from socialbench.reporting.boards import Board

from .cells import score, table


def scores(boards: list[Board]) -> list[str]:
    blocks = [
        "# Scores",
        f"Test scores on real data, as the mean over a method's seeds. A star means: {TIES}. A blank was not "
        "run, or needs an input that the dataset lacks. "
        "[results/leaderboard.csv](../results/leaderboard.csv) has the intervals, seeds, times and other "
        "metrics.",
    ]
    for task, own in groupby(boards, lambda board: board.first.task):
        same = list(own)
        cells = [{row.first.label: score(row) for row in board.rows} for board in same]
        order = [entry.name for entry in registry.methods(registry.find_task(task).family)]
        labels = sorted(
            {label for own in cells for label in own}, key=lambda own: (order.index(own.split()[0]), own)
        )
        header = [f"`{own.first.dataset}` {options(own.first.changed.protocol)}".strip() for own in same]
        rows = [[f"`{label}`", *(own.get(label, "") for own in cells)] for label in labels]
        blocks += [f"## `{task}`, by `{same[0].first.metric}`", table(["Method", *header], rows)]
    return blocks
