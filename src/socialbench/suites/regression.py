"""Running a suite again, and comparing it with the reference records."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from socialbench import registry
from socialbench.cache.digests import digest_json
from socialbench.errors import InputError
from socialbench.results.records import Record, load_records
from socialbench.suites.runner import run_suite
from socialbench.suites.tracking import Outcome

# The other metrics include some that a few rows can move, such as the precision of a rare class.
_LEEWAY = 3


@dataclass(frozen=True)
class Verdict:
    run: str
    simulated: bool
    metric: str
    reference: float | None
    score: float | None
    problem: str
    """Empty if the run agrees with its reference."""


def check(
    suite: str | PathLike[str] = "quick", *, jobs: int = 1, reference: str | PathLike[str] | None = None
) -> list[Verdict]:
    """A score that moves either way by more than its tolerance has drifted: a gain may be a leak."""
    folder = Path(reference) if reference else registry.reference_folder()
    references = load_records(folder)
    if not references:
        raise InputError(f"{folder} holds no records.")
    with TemporaryDirectory() as scratch:
        outcomes = run_suite(suite, jobs=jobs, results=scratch)
    return [_judge(outcome, references) for outcome in outcomes if not outcome.job.is_left_out]


def _judge(outcome: Outcome, references: list[Record]) -> Verdict:
    name, record = str(outcome.job), outcome.record
    if record is None:
        return Verdict(name, False, "", None, None, f"{outcome.status}: {outcome.summary}")
    candidates = [other for other in references if _identity(other) == _identity(record)]
    reference = max(
        candidates, key=lambda other: (other.rules, other.digests.data == record.digests.data), default=None
    )
    problem = _problem(record, reference, outcome.job.tolerance) if reference else "no reference record"
    return Verdict(
        name, record.simulated, record.metric, reference.score if reference else None, record.score, problem
    )


def _identity(record: Record) -> str:
    return digest_json(
        [record.task, record.dataset, record.method, record.changed.model_dump(), record.seed, record.budget]
    )


def _problem(record: Record, reference: Record, tolerance: float) -> str:
    if record.rules != reference.rules:
        return "the evaluation rules have changed"
    if record.digests.data != reference.digests.data:
        return "the data has changed"
    if record.digests.split != reference.digests.split:
        return "the split has changed"
    for metric in sorted(reference.metrics, key=lambda name: name != reference.metric):
        before, now = reference.metrics[metric], record.metrics.get(metric)
        allowed = tolerance if metric == reference.metric else tolerance * _LEEWAY
        if before is None or now is None:
            if before != now:
                return f"{metric} was {before} and is {now}"
        elif abs(now - before) > allowed:
            return f"{metric} moved by {now - before:+.4g}, past {allowed:g}"
    return ""
