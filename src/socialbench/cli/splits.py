"""The commands that audit a split, hand it out, and score what comes back."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

import socialbench
from socialbench.cli import views
from socialbench.cli.options import Dataset, Encoding, Json, Protocol, Results, Seed, Task, pairs
from socialbench.cli.terminal import print_json, say, table
from socialbench.display import SIMULATED, interval, number
from socialbench.storage import DEFAULT_RESULTS


def audit(
    task: Task,
    dataset: Dataset = "demo",
    method: Annotated[
        str | None, typer.Option(metavar="NAME|FILE.py", help="The control's. Default: a quick one.")
    ] = None,
    protocol: Protocol = None,
    seed: Seed = 0,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Look for repeats across the split and for answers in the input, and train on shuffled labels."""
    chosen = pairs(protocol, "--protocol")
    with redirect_stdout(sys.stderr):
        found = socialbench.audit(task, dataset, method=method, protocol=chosen, seed=seed, encoding=encoding)
    if as_json:
        print_json(found)
        return
    say(f"{task} on {found.dataset}" + (f" ({SIMULATED})" if found.simulated else ""), "bold")
    rows = [
        (
            own.check,
            f"{own.count:,} of {own.total:,}",
            f"{own.count / own.total:.1%}",
            own.what,
            ", ".join(own.examples),
        )
        if own.total
        else (own.check, "-", "", own.what, "")
        for own in found.findings
    ]
    table(rows, ("check", "found", "share", "what", "such as"), right=[1, 2])
    views.print_counts(found.counts)
    if control := found.control:
        say(
            f"Shuffled-label control: {control.method} has {control.metric} {number(control.score)} "
            f"({interval(control.interval) or 'no interval'}). Chance gives {number(control.chance)}."
        )
    else:
        say("There is no shuffled-label control, for want of labels or of a method that fits.")


def split(
    task: Task,
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    dataset: Dataset = "demo",
    protocol: Protocol = None,
    encoding: Encoding = None,
) -> None:
    """Write a task's split without its test labels, for a method in any language."""
    counts = socialbench.split(
        task, dataset, output, protocol=pairs(protocol, "--protocol"), encoding=encoding
    )["counts"]
    folds = f", over {counts['folds']} folds: train anew in each folder" if counts["folds"] > 1 else ""
    say(f"{output} is ready. It has {counts['test']:,} rows to answer{folds}.")


def score(
    task: Task,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Predictions for the rows of bench split.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The method's, on the leaderboard.")],
    dataset: Dataset = "demo",
    protocol: Protocol = None,
    seed: Seed = 0,
    encoding: Encoding = None,
    file_encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of FILE, if not UTF-8.")] = None,
    results: Results = DEFAULT_RESULTS,
    as_json: Json = False,
) -> None:
    """Score a file of predictions, and store it as an unverified run."""
    record = socialbench.score(
        task,
        file,
        dataset,
        name=name,
        protocol=pairs(protocol, "--protocol"),
        seed=seed,
        encoding=encoding,
        file_encoding=file_encoding,
        results=results,
    )
    views.print_record(record, as_json)
