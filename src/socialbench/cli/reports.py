"""The commands that rank and compare stored runs, and test claims on them."""

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import socialbench
from socialbench.cli import views
from socialbench.cli.options import Dataset, Encoding, Json, Overwrite, Protocol, Results, Task, pairs
from socialbench.cli.terminal import print_json, say, table
from socialbench.display import UNVERIFIED, interval, number
from socialbench.errors import InputError, unknown_name
from socialbench.overwriting import check_output, write_output
from socialbench.reporting.grids import grids, under_rules
from socialbench.storage import DEFAULT_RESULTS

if TYPE_CHECKING:
    from socialbench.reporting.claims import Evidence

_FORMATS = ("table", "csv", "md", "latex", "html")
_BY_ENDING = {".md": "md", ".tex": "latex", ".html": "html", ".htm": "html"}
_CLAIM_NOTES = (
    "Each interval is a paired one of 95% for that pair alone, so about 1 in 20 equal pairs will seem to "
    "differ.",
    "stand-in: data of another kind than the paper's, which neither confirms nor refutes it",
)
Entrant = Annotated[str, typer.Argument(metavar="METHOD", help='As ranked, such as "onehot words=2000".')]


def leaderboard(
    results: Results = DEFAULT_RESULTS,
    with_reference: Annotated[
        bool, typer.Option("--with-reference", help="Add the reference records.")
    ] = False,
    task: Annotated[str | None, typer.Option(metavar="NAME", help="Only this task.")] = None,
    dataset: Annotated[str | None, typer.Option(metavar="NAME", help="Only this dataset.")] = None,
    metrics: Annotated[
        list[str] | None, typer.Option("--metric", metavar="NAME", help="Show it beside the main one.")
    ] = None,
    style: Annotated[
        str | None,
        typer.Option("--format", metavar="|".join(_FORMATS), help="Default: table, or by the file's ending."),
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here instead of stdout.")] = None,
    force: Overwrite = False,
) -> None:
    """Rank the stored runs, with intervals and ties."""
    style = style or (_BY_ENDING.get(output.suffix.lower(), "csv") if output else "table")
    if style not in _FORMATS:
        raise unknown_name("format", style, _FORMATS)
    if output and style == "table":
        raise InputError("a table is for the terminal. Write a file with --format csv, md, latex or html.")
    if output:
        check_output(output, "leaderboard", force)
    boards = socialbench.leaderboard(results, with_reference=with_reference, task=task, dataset=dataset)
    if style == "table":
        views.print_boards(boards, metrics or ())
        return
    # CSV has every metric, but a misspelt one is still a mistake.
    grids(boards, metrics or ())
    writers = {
        "csv": lambda boards, _: socialbench.leaderboard_csv(boards),
        "md": socialbench.leaderboard_markdown,
        "latex": socialbench.leaderboard_latex,
        "html": socialbench.leaderboard_html,
    }
    text = writers[style](boards, metrics or ())
    if output:
        write_output(output, "leaderboard", lambda scratch: scratch.write_bytes(text.encode()), force)
    else:
        sys.stdout.write(text)


def compare(
    task: Task,
    first: Entrant,
    second: Entrant,
    dataset: Dataset = "demo",
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the main one.")] = None,
    protocol: Protocol = None,
    encoding: Encoding = None,
    results: Results = DEFAULT_RESULTS,
    as_json: Json = False,
) -> None:
    """Give the difference between two stored or reference runs, with its interval and p-value."""
    chosen = pairs(protocol, "--protocol")
    found = socialbench.compare(
        task, first, second, dataset, metric=metric, protocol=chosen, encoding=encoding, results=results
    )
    if as_json:
        print_json(found)
        return
    say(found.board, "bold")
    rows = list(zip(found.methods, map(number, found.scores), found.seeds, strict=True))
    table(rows, ("method", found.metric, "seeds"), right=[1, 2])
    say(f"Difference: {found.difference:+.4f}, 95% interval {interval(found.interval) or 'undefined'}.")
    pair_count = f"{found.pairs:,} pair{'s' * (found.pairs > 1)}"
    say(
        f"p = {found.p_value:.2g} for this pair alone, and {found.p_holm:.2g} after Holm over the board's "
        f"{pair_count}."
    )
    say(found.verdict)
    if not found.verified:
        say(UNVERIFIED, "dim")


def claims(results: Results = DEFAULT_RESULTS, as_json: Json = False) -> None:
    """Test the source papers' claims, on the reference runs and on your own."""
    findings = socialbench.claims(results)
    if as_json:
        print_json(findings)
        return
    tallies = []
    for (claim, text), grouped in groupby(findings, lambda finding: (finding.claim, finding.text)):
        say(f"{claim}. {text}", "bold")
        for finding in (own := list(grouped)):
            say(f"{finding.better} over {finding.worse}: {finding.summary}")
            table([_evidence_row(evidence) for evidence in finding.evidence])
        say()
        verdicts = Counter(finding.qualified for finding in own)
        tallies.append((claim, "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())))
    table(tallies, ("claim", "its pairs"), right=[0])
    say()
    for note in _CLAIM_NOTES:
        say(note, "dim")


def _evidence_row(own: "Evidence") -> tuple[str, str, str]:
    board = f"{own.task} on {own.dataset}" if own.dataset else own.task
    board += under_rules(own.rules)
    board += f" tune={own.budget}" * bool(own.budget) + " (stand-in)" * bool(own.stand_in)
    measured = (
        f"{own.metric} {own.difference:+.4f}, {interval(own.interval)}" if own.interval else own.why_not
    )
    return board, own.answer, measured
