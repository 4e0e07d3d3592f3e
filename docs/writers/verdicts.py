"""A table for each of the papers' claims."""

from itertools import groupby

from socialbench.reporting.boards import Board
from socialbench.reporting.claims import Claim, Evidence, Finding, judge, read_claims

from .cells import table

_CLAIMS = """\
`bench claims` prints the same, and adds your own runs. A cell is the first method's main metric minus the
second's, with the half-width of its paired 95% interval, over three seeds. It is bold where the claim holds,
and in italics where it is reversed. Each interval is for that pair alone, so about 1 in 20 equal pairs will
seem to differ. Both sides have their defaults, and no tuning trials; the defaults were not all chosen with
equal effort.

† marks a stand-in: data of another kind than the paper's. Stand-ins decide a verdict only where there is
nothing else. Such a verdict says what happens on that data, and neither confirms nor refutes the paper."""


def verdicts(boards: list[Board]) -> list[str]:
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
    ours = sorted({f"`{own.dataset}` has {own.stand_in}." for own in boards.values() if own.stand_in})
    untested = [
        f"No dataset here can test it on `{task}`." for task in claim.tasks if task not in dict(boards.keys())
    ]
    about = " ".join([f"Source: {claim.source}. Their data: {claim.their_data}.", *ours, *untested])
    return [about, table(["Pair", "Verdict", *header], rows)]


def _difference(evidence: Evidence | None) -> str:
    if not evidence or not evidence.interval:
        return evidence.why_not if evidence else ""
    mark = {"holds": "**", "reversed": "_"}.get(evidence.answer, "")
    return f"{mark}{evidence.difference:+.3f} ± {(evidence.interval[1] - evidence.interval[0]) / 2:.3f}{mark}"
