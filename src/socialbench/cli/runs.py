"""The commands that run methods."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

import socialbench
from socialbench.cache.storage import DEFAULT_RESULTS
from socialbench.cli import options, views
from socialbench.cli.options import check_names, pairs
from socialbench.cli.terminal import say

Tune = Annotated[int, typer.Option(metavar="TRIALS", help="Choose its settings on validation data first.")]


def run(
    task: options.Task,
    method: options.Method,
    dataset: options.Dataset = "demo",
    settings: options.Settings = None,
    protocol: options.Protocol = None,
    seed: options.Seed = 0,
    tune: Tune = 0,
    encoding: options.Encoding = None,
    results: options.Results = DEFAULT_RESULTS,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Score one method on one task and dataset."""
    check_names(task, method)
    changes = {"settings": pairs(settings, "--set"), "protocol": pairs(protocol, "--protocol")}
    # What a user's method prints is no result.
    with redirect_stdout(sys.stderr):
        record = socialbench.run(
            task,
            method,
            dataset,
            **changes,
            seed=seed,
            tune=tune,
            encoding=encoding,
            results=results,
            force=force,
        )
    views.print_record(record, as_json)


def predict(
    task: options.Task,
    method: options.Method,
    dataset: options.Dataset,
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
    ],
    settings: options.Settings = None,
    protocol: options.Protocol = None,
    seed: options.Seed = 0,
    encoding: options.Encoding = None,
    force: options.Overwrite = False,
) -> None:
    """Fit on the labelled rows, and answer for the rest."""
    check_names(task, method)
    changes = {"settings": pairs(settings, "--set"), "protocol": pairs(protocol, "--protocol")}
    with redirect_stdout(sys.stderr):
        answers = socialbench.predict(
            task, method, dataset, output=output, **changes, seed=seed, encoding=encoding, force=force
        )
    say(f"{output} has the predictions for {len(answers):,} rows.")
