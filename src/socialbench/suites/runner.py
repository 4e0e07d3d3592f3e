"""Running a suite. Each finished run is stored at once, so the same command resumes it."""

import logging
from collections.abc import Generator
from contextlib import closing
from os import PathLike
from pathlib import Path

from socialbench.cache.storage import DEFAULT_RESULTS, cache_folder, remove_leftovers
from socialbench.core.progress import bar
from socialbench.errors import InputError
from socialbench.registry.extras import require_extra
from socialbench.suites.suite_file import Job, read_suite
from socialbench.suites.tracking import Outcome, Tracker

log = logging.getLogger(__name__)


def run_suite(
    suite: str | PathLike[str],
    *,
    dataset: str | PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    tune: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    results: str | PathLike[str] = DEFAULT_RESULTS,
    force: bool = False,
    dry_run: bool = False,
) -> list[Outcome]:
    """Run what is not stored yet, `jobs` at a time or on a Dask cluster. A failure stops no other run.

    `dataset`, `tune` and the limits, in seconds and gigabytes, replace those of the suite's file.
    """
    if jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}.")
    if scheduler is not None:
        require_extra("cluster", "--scheduler")
        if jobs > 1:
            raise InputError(
                "--jobs is for this machine. A cluster makes one run on each of its workers' threads."
            )
    planned = read_suite(suite, dataset, tune=tune, time_limit=time_limit, memory_limit=memory_limit)
    tracker = Tracker(Path(results), force, dry_run)
    if dataset is not None and not dry_run:
        # Every run would fail alike.
        tracker.require_dataset(planned[0])
    if dry_run:
        return list(map(tracker.dry_run, planned))
    outcomes: dict[Job, Outcome] = {}
    with (
        bar("Suite", len(planned)) as advance,
        closing(_outcomes(planned, tracker, jobs, scheduler, Path(results))) as arriving,
    ):
        for outcome in arriving:
            outcomes[outcome.job] = outcome
            advance(1)
            level = logging.WARNING if outcome.cause else logging.INFO
            ending = f": {outcome.cause}" if outcome.cause else ""
            log.log(
                level, "[%d/%d] %s %s%s", len(outcomes), len(planned), outcome.status, outcome.job, ending
            )
    return [outcomes[job] for job in planned]


def _outcomes(
    planned: list[Job], tracker: Tracker, jobs: int, scheduler: str | None, results: Path
) -> Generator[Outcome, None, None]:
    runs = []
    for job in planned:
        found = tracker.look_up(job)
        if isinstance(found, Outcome):
            yield found
        else:
            runs.append((job, found))
    if not runs:
        return
    # Imported here, since a finished suite needs none of it.
    from socialbench.suites.executors.base import Executor
    from socialbench.suites.executors.dispatch import dispatch
    from socialbench.suites.executors.local import LocalExecutor

    results.mkdir(parents=True, exist_ok=True)
    executor: Executor
    if scheduler is None:
        executor = LocalExecutor(min(jobs, len(runs)))
    else:
        from socialbench.suites.executors.dask import DaskExecutor

        executor = DaskExecutor(scheduler)
    try:
        yield from dispatch(runs, executor, tracker)
    finally:
        for folder in (results, *cache_folder().glob("*/")):
            remove_leftovers(folder)
