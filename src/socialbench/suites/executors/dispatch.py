"""Handing jobs to free workers. A run is locked while it is made, so two suites never make it both."""

import time
from collections import deque
from collections.abc import Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, fields

from filelock import FileLock, Timeout

from socialbench.cache.digests import digest_bytes
from socialbench.cache.storage import cache_folder
from socialbench.errors import BenchError, RunError
from socialbench.running.run import Run
from socialbench.suites.executors.base import Executor
from socialbench.suites.messages import JobSpec, Reply, RunRequest
from socialbench.suites.suite_file import Job
from socialbench.suites.tracking import Outcome, Tracker, refused

_POLL_SECONDS = 0.2
_MOST_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class _Started:
    job: Job
    run: Run
    worker: Hashable
    lock: FileLock


def dispatch(runs: list[tuple[Job, Run]], executor: Executor, tracker: Tracker) -> Iterator[Outcome]:
    """Each outcome as it arrives. When this ends, in whatever way, so has every process that it started."""
    waiting, running = deque(runs), dict[Future[Reply], _Started]()
    threads = ThreadPoolExecutor(_MOST_AT_ONCE)
    try:
        while waiting or running:
            try:
                busy = {started.worker for started in running.values()}
                free = [worker for worker in executor.workers() if worker not in busy]
            except RunError as error:
                yield from (refused(job, error) for job, _ in waiting)
                waiting.clear()
                free = []
            for _ in range(len(waiting)):
                if not free:
                    break
                job, run = waiting.popleft()
                claim = _claim(job, run, tracker)
                if claim is None:
                    waiting.append((job, run))
                elif isinstance(claim, Outcome):
                    yield claim
                else:
                    worker = free.pop(0)
                    future = threads.submit(_execute, executor, worker, job, run)
                    running[future] = _Started(job, run, worker, claim)
            if waiting and not running:
                time.sleep(_POLL_SECONDS)
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                started = running[future]
                outcome = tracker.finish(started.job, started.run, future.result())
                running.pop(future).lock.release()
                yield outcome
    finally:
        executor.closing.set()
        wait(running)
        executor.close()
        threads.shutdown()
        for started in running.values():
            started.lock.release()


def _claim(job: Job, run: Run, tracker: Tracker) -> FileLock | Outcome | None:
    """The run's lock, or its outcome if that is known by now, or None while another suite holds it."""
    path = cache_folder() / "locks" / f"{digest_bytes(bytes(run.files.record))[:32]}.lock"
    lock = FileLock(path, blocking=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        if not (outcome := tracker.settled(job, run)):
            return lock
    except Timeout:
        return None
    except OSError as error:
        outcome = Outcome(job, "failed", cause=str(error))
    except BenchError as error:
        outcome = refused(job, error)
    lock.release()
    return outcome


def _execute(executor: Executor, worker: Hashable, job: Job, run: Run) -> Reply:
    request = RunRequest(
        **{field.name: getattr(job, field.name) for field in fields(JobSpec)},
        results=run.files.record.parent,
        digests=run.digests,
        versions=run.versions,
        is_user_code=job.user_method is not None,
        has_extra=bool(run.config.extra),
    )
    try:
        return executor.execute(worker, request, run, job.user_method)
    except (BenchError, OSError) as error:
        return Reply("failed", str(error))
