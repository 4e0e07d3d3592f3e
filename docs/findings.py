"""Writes docs/findings.md and docs/scores.md from the reference records. Run it after they change."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

import socialbench
from socialbench import registry
from socialbench.display import TIES, number, options
from socialbench.reporting.boards import Board, Row
from socialbench.reporting.claims import Claim, Evidence, Finding, judge, read_claims
from socialbench.sweeping.suite_file import read_suite

_NOTICE = "<!-- Written by docs/findings.py from results/reference. Edit that script, and run it. -->"
_OURS = "fusion"
_CHOOSING = """\
Each cell is a method at its default settings, with its test score and its seconds on one core, encoding
included. A star marks the first, and those [not shown to differ](evaluation.md#intervals-and-ties) from it.
The last column is the best method that needs no extra, and so no torch. [Scores](scores.md) has every method,
and [Reading the scores](caveats.md) says what they can't show."""
_CLAIMS = """\
`bench claims` prints the same, and adds your own runs. A cell is the first method's main metric minus the
second's, with the half-width of its paired 95% interval, over three seeds. It is bold where the claim holds,
and in italics where it is reversed. Each interval is for that pair alone, so about 1 in 20 equal pairs will
seem to differ. Both sides have their defaults, and no tuning trials; the defaults were not all chosen with
equal effort.

† marks a stand-in: data of another kind than the paper's, which can't refute it. Stand-ins decide a verdict
only where there is nothing else."""


def pages() -> dict[str, str]:
    every = socialbench.leaderboard(registry.reference_folder())
    tested = [own for own in every if not own.first.simulated and own.first.protocol["evaluate"] == "test"]
    usual = [own for own in tested if not own.first.changed.protocol]
    findings = ["# Findings", *_choosing(usual), *_claims(usual), *_missing(usual)]
    return {
        name: "\n\n".join([_NOTICE, *blocks]) + "\n"
        for name, blocks in (("findings.md", findings), ("scores.md", _scores(tested)))
    }


def _choosing(boards: list[Board]) -> list[str]:
    has_ours = [row for board in boards for row in board.rows if row.first.label == _OURS]
    first, tied = (
        sum(own) for own in zip(*((row.rank == 1, row.tied_with_best) for row in has_ours), strict=True)
    )
    blocks = [
        "## Which method to choose",
        f"Start with `{_OURS}`, our own method in each family. Of the {len(boards)} boards of real data, it "
        "is "
        f"first on {first}, and not shown to differ from the first on {tied - first} more.",
        _CHOOSING,
    ]
    for task, own in groupby(boards, lambda board: board.first.task):
        rows = list(map(_choices, same := list(own)))
        header = ("Dataset", "What it is", f"`{_OURS}`", "Best of the others", "Best without an extra")
        blocks += [f"### `{task}`, by `{same[0].first.metric}`", _table(header, rows)]
    return blocks


def _choices(board: Board) -> list[str]:
    task, dataset = registry.find_task(board.first.task), board.first.dataset
    plain = [row for row in board.rows if not row.first.changed.settings]
    others = [row for row in plain if row.first.method != _OURS]
    light = [row for row in others if not registry.find_method(task, row.first.method).extra]
    ours = [_cost(row) for row in plain if row not in others]
    rest = [f"`{rows[0].first.label}` {_cost(rows[0])}" for rows in (others, light)]
    return [f"`{dataset}`", registry.find_dataset(dataset).summary, "".join(ours), *rest]


def _claims(boards: list[Board]) -> list[str]:
    claimed, blocks = read_claims(), ["## The papers' claims", _CLAIMS]
    for claim, findings in groupby(judge(claimed, boards), lambda finding: finding.claim):
        blocks += [f"### {claim}. {claimed[claim - 1].text}", *_claim(claimed[claim - 1], list(findings))]
    return blocks


def _claim(claim: Claim, findings: list[Finding]) -> list[str]:
    cells = [
        {(own.task, own.dataset): own for own in finding.evidence if own.dataset} for finding in findings
    ]
    boards = {key: own for row in cells for key, own in row.items()}
    header = [f"{task} on `{dataset}`" + " †" * bool(own.stand_in) for (task, dataset), own in boards.items()]
    rows = [
        [f"`{own.better}` over `{own.worse}`", own.summary, *(_difference(row.get(key)) for key in boards)]
        for own, row in zip(findings, cells, strict=True)
    ]
    ours = sorted(
        {f"`{dataset}` has {own.stand_in}." for (_, dataset), own in boards.items() if own.stand_in}
    )
    untested = [
        f"No dataset here can test it on `{task}`." for task in claim.tasks if task not in dict(boards.keys())
    ]
    about = " ".join([f"Source: {claim.source}. Their data: {claim.their_data}.", *ours, *untested])
    return [about, _table(["Pair", "Verdict", *header], rows)]


def _difference(evidence: Evidence | None) -> str:
    if not evidence or not evidence.interval:
        return evidence.why_not if evidence else ""
    mark = {"holds": "**", "reversed": "_"}.get(evidence.answer, "")
    return f"{mark}{evidence.difference:+.3f} ± {(evidence.interval[1] - evidence.interval[0]) / 2:.3f}{mark}"


def _missing(boards: list[Board]) -> list[str]:
    """The runs of the suite `reference` that have no record."""
    stored = {
        (own.task, own.dataset, own.method, frozenset(own.changed.settings.items()), own.seed)
        for board in boards
        for row in board.rows
        for own in row.records
    }
    jobs, lacking = read_suite("reference"), dict[str, dict[str, list[int]]]()
    for job in jobs:
        if (job.task, str(job.dataset), job.method, frozenset(job.settings.items()), job.seed) not in stored:
            name = f"{job.method} {options(job.settings)}".strip()
            lacking.setdefault(f"{job.task} on `{job.dataset}`", {}).setdefault(name, []).append(job.seed)
    count = sum(len(seeds) for own in lacking.values() for seeds in own.values())
    rows = [
        [
            board,
            *(
                ", ".join(f"`{name}`" for name, seeds in own.items() if (0 in seeds) == none)
                for none in (True, False)
            ),
        ]
        for board, own in lacking.items()
    ]
    intro = f"Of the {len(jobs):,} runs of `bench suite reference`, {count:,} have no record."
    return [
        "## Runs that are missing",
        intro,
        _table(("Board", "Not run", "Short of seeds"), rows),
    ] * bool(count)


def _scores(boards: list[Board]) -> list[str]:
    blocks = [
        "# Scores",
        f"Test scores on real data, as the mean over a method's seeds. A star means: {TIES}. A blank was not "
        "run, "
        "or needs an input that the dataset lacks. [results/leaderboard.csv](../results/leaderboard.csv) has "
        "the intervals, seeds, times and other metrics.",
    ]
    for task, own in groupby(boards, lambda board: board.first.task):
        same = list(own)
        cells = [{row.first.label: _score(row) for row in board.rows} for board in same]
        order = [entry.name for entry in registry.methods(registry.find_task(task).family)]
        labels = sorted(
            {label for own in cells for label in own}, key=lambda own: (order.index(own.split()[0]), own)
        )
        header = [f"`{own.first.dataset}` {options(own.first.changed.protocol)}".strip() for own in same]
        rows = [[f"`{label}`", *(own.get(label, "") for own in cells)] for label in labels]
        blocks += [f"## `{task}`, by `{same[0].first.metric}`", _table(["Method", *header], rows)]
    return blocks


def _score(row: Row) -> str:
    return number(row.score, 3) + "\\*" * row.tied_with_best


def _cost(row: Row) -> str:
    return f"{_score(row)}, {max(row.seconds or 0, 1):,.0f} s"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
