"""Scoring a file of predictions, and storing its record as unverified."""

import time
from dataclasses import replace
from os import PathLike
from pathlib import Path

from socialbench import registry
from socialbench.data.loading import DatasetLike, load_dataset
from socialbench.errors import InputError
from socialbench.evaluation.experiment import Evaluation
from socialbench.exchange.answers import Answers
from socialbench.exchange.predictions import read_predictions
from socialbench.machine import hardware, versions
from socialbench.records import Record
from socialbench.running.entrants import Options
from socialbench.running.plan import checked_seed
from socialbench.running.setup import Setup, check_protocol
from socialbench.running.slots import Entry, Slot
from socialbench.storage import DEFAULT_RESULTS

_LONGEST_NAME = 200


def score(
    task: str,
    file: str | PathLike[str],
    dataset: DatasetLike,
    *,
    name: str,
    protocol: Options | None = None,
    seed: int = 0,
    encoding: str | None = None,
    file_encoding: str | None = None,
    results: str | PathLike[str] = DEFAULT_RESULTS,
) -> Record:
    """A file of the same name and seed as an earlier one replaces its record."""
    check_protocol(task, protocol or {})
    name, seed = name.strip(), checked_seed(seed)
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"the name must have from 1 to {_LONGEST_NAME} characters.")
    if name in [entry.name for entry in registry.methods(registry.find_task(task).family)]:
        raise InputError(f"{name} is one of socialbench's own methods. Choose another name.")
    answers = Answers(Path(file), file_encoding or "utf-8")
    setup = Setup(task, load_dataset(dataset, encoding), protocol or {})
    start, experiment = time.perf_counter(), setup.prepare()
    predictions, unknown = read_predictions(experiment, answers)
    evaluation = _without(experiment.evaluate(predictions), unknown)
    return Slot(setup, Entry(name, {}, seed, code="", verified=False), Path(results)).save(
        experiment,
        evaluation,
        settings={},
        transductive=False,
        counts=evaluation.counts,
        seconds=0.0,
        reused_seconds=0.0,
        harness_seconds=round(time.perf_counter() - start, 3),
        peak_memory_mb=0.0,
        versions=versions(),
        hardware=hardware(),
    )


def _without(evaluation: Evaluation, unknown: dict[str, str]) -> Evaluation:
    unknown = {name: reason for name, reason in unknown.items() if name in evaluation.metrics}
    return replace(
        evaluation,
        metrics=evaluation.metrics | dict.fromkeys(unknown),
        undefined=evaluation.undefined | unknown,
        intervals={name: own for name, own in evaluation.intervals.items() if name not in unknown},
        replicates={
            name: [None] * len(own) if name in unknown else own for name, own in evaluation.replicates.items()
        },
    )
