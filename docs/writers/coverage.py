"""The runs of the suite `reference` that have no record, and why."""

from socialbench.core.display import options
from socialbench.reporting.boards import Board
from socialbench.suites.suite_file import read_suite

from .cells import table


def coverage(boards: list[Board]) -> list[str]:
    stored = {
        (run.task, run.dataset, run.method, options(run.changed.settings), run.seed): run
        for board in boards
        for row in board.rows
        for run in row.records
    }
    made, lacking = [], dict[tuple[str, str], list[str]]()
    for job in read_suite("reference"):
        settings = options(job.config.changed if job.config else job.settings)
        run = job.task, str(job.dataset), job.method, settings
        if record := stored.get((*run, job.seed)):
            made.append(record)
        else:
            unrun = "a seed has no record" if (*run, 0) in stored else "no record"
            key = f"{job.task} on `{job.dataset}`", job.skip_reason if job.is_left_out else unrun
            lacking.setdefault(key, []).append(f"{job.method} {settings}".strip())
    hours = sum(run.seconds + run.harness_seconds for run in made) / 3600
    rows = [
        [board, ", ".join(f"`{name}`" for name in dict.fromkeys(names)), why]
        for (board, why), names in lacking.items()
    ]
    return [
        "## What was run",
        "`bench suite reference` has every method on every real dataset that fits it. Its "
        f"{len(made):,} stored runs took {hours:.1f} hours of one core, with each encoding made once."
        + " It lacks these:"
        * bool(rows),
        *[table(("Board", "Methods", "Why"), rows)] * bool(rows),
    ]
