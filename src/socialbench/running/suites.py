"""Running a suite. Each finished run is stored at once, so the same command resumes it."""

import logging
import traceback
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Literal

from joblib import Parallel, delayed

from socialbench.data.loading import LoadedDataset, load_dataset
from socialbench.errors import BenchError, DoesNotFitError, InputError
from socialbench.progress import bar
from socialbench.records import Record
from socialbench.running.runner import Run
from socialbench.running.suite_file import Job, read_suite
from socialbench.storage import DEFAULT_RESULTS

log = logging.getLogger(__name__)

Status = Literal["ran", "reused", "skipped", "failed"]


@dataclass(frozen=True, eq=False)
class Outcome:
    job: Job
    status: Status
    """A run is skipped if its dataset lacks what the task or method needs."""
    record: Record | None = None
    cause: str = ""
    bad_input: bool = False


def run_suite(
    suite: str | PathLike[str],
    *,
    jobs: int = 1,
    results: str | PathLike[str] = DEFAULT_RESULTS,
    force: bool = False,
) -> list[Outcome]:
    """Run what is not stored yet, `jobs` runs at a time. One run's failure does not stop the others."""
    if jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    planned = read_suite(suite)
    outcomes: dict[int, Outcome] = {}
    with bar("Suite", len(planned)) as advance:
        for number, outcome in _outcomes(planned, jobs, Path(results), force):
            outcomes[number] = outcome
            advance(1)
            level = logging.WARNING if outcome.cause else logging.INFO
            ending = f": {outcome.cause}" if outcome.cause else ""
            log.log(
                level, "[%d/%d] %s %s%s", len(outcomes), len(planned), outcome.status, outcome.job, ending
            )
    return [outcomes[number] for number in range(len(planned))]


def _outcomes(planned: list[Job], jobs: int, results: Path, force: bool) -> Iterator[tuple[int, Outcome]]:
    load = cache(_load)
    waiting = []
    for number, job in enumerate(planned):
        found = _look_up(job, load(job.dataset, job.encoding), results, force)
        if isinstance(found, Outcome):
            yield number, found
        else:
            waiting.append(delayed(_execute)(number, job, found))
    with warnings.catch_warnings():
        # joblib replaces a worker whose memory has grown, which loses nothing, and warns each time.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        workers = min(jobs, len(waiting)) or 1
        yield from Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)(waiting)


def _load(dataset: str | Path, encoding: str | None) -> LoadedDataset | BenchError:
    """The error is returned, so that a dataset that can't be had is tried once and not for every run."""
    try:
        return load_dataset(dataset, encoding)
    except BenchError as error:
        return error


def _look_up(job: Job, dataset: LoadedDataset | BenchError, results: Path, force: bool) -> Outcome | Run:
    if isinstance(dataset, BenchError):
        return Outcome(job, "failed", cause=str(dataset), bad_input=isinstance(dataset, InputError))
    try:
        run = Run(job.plan, dataset, results)
        stored = run.stored()
    except BenchError as error:
        return Outcome(job, "failed", cause=str(error), bad_input=isinstance(error, InputError))
    return Outcome(job, "reused", stored) if stored and not force else run


def _execute(number: int, job: Job, run: Run) -> tuple[int, Outcome]:
    try:
        return number, Outcome(job, "ran", run.execute())
    except DoesNotFitError as error:
        return number, Outcome(job, "skipped", cause=str(error))
    except (BenchError, OSError) as error:
        return number, Outcome(job, "failed", cause=str(error), bad_input=isinstance(error, InputError))
    except Exception:
        return number, Outcome(job, "failed", cause=traceback.format_exc())
