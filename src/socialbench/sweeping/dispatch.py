"""Handing runs to free seats. A run is locked while it is made, so two suites never make it both."""

import time
from collections import deque
from collections.abc import Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, fields

from filelock import FileLock, Timeout

from socialbench.digests import digest_bytes
from socialbench.errors import BenchError, RunError
from socialbench.running.runner import Run
from socialbench.storage import cache_folder
from socialbench.sweeping.ledger import Ledger, Outcome, refused
from socialbench.sweeping.orders import Order, Reply, Request
from socialbench.sweeping.own_code import DescribedPlan
from socialbench.sweeping.seats import Seats
from socialbench.sweeping.suite_file import Job

_POLL_SECONDS = 0.2
_MOST_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class _Started:
    job: Job
    run: Run
    seat: Hashable
    lock: FileLock


def dispatch(runs: list[tuple[Job, Run]], seats: Seats, ledger: Ledger) -> Iterator[Outcome]:
    """Each outcome as it arrives. When this ends, in whatever way, so has every process that it started."""
    waiting, running = deque(runs), dict[Future[Reply], _Started]()
    threads = ThreadPoolExecutor(_MOST_AT_ONCE)
    try:
        while waiting or running:
            try:
                free = [seat for seat in seats.present() if all(seat != own.seat for own in running.values())]
            except RunError as error:
                yield from (refused(job, error) for job, _ in waiting)
                waiting.clear()
                free = []
            for _ in range(len(waiting)):
                if not free:
                    break
                job, run = waiting.popleft()
                claim = _claim(job, run, ledger)
                if claim is None:
                    waiting.append((job, run))
                elif isinstance(claim, Outcome):
                    yield claim
                else:
                    seat = free.pop(0)
                    running[threads.submit(_execute, seats, seat, job, run)] = _Started(job, run, seat, claim)
            if waiting and not running:
                time.sleep(_POLL_SECONDS)
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                own = running[future]
                outcome = ledger.note(own.job, own.run, future.result())
                running.pop(future).lock.release()
                yield outcome
    finally:
        seats.closing.set()
        wait(running)
        seats.close()
        threads.shutdown()
        for own in running.values():
            own.lock.release()


def _claim(job: Job, run: Run, ledger: Ledger) -> FileLock | Outcome | None:
    """None while another suite holds the run."""
    path = cache_folder() / "locks" / f"{digest_bytes(bytes(run.slot.record_path))[:32]}.lock"
    lock = FileLock(path, blocking=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        if not (outcome := ledger.settled(job, run)):
            return lock
    except Timeout:
        return None
    except OSError as error:
        outcome = Outcome(job, "failed", cause=str(error))
    except BenchError as error:
        outcome = refused(job, error)
    lock.release()
    return outcome


def _execute(seats: Seats, seat: Hashable, job: Job, run: Run) -> Reply:
    order = Order(
        **{field.name: getattr(job, field.name) for field in fields(Request)},
        results=run.slot.record_path.parent,
        digests=run.slot.digests,
        versions=run.versions,
        is_own_code=isinstance(run.plan, DescribedPlan),
    )
    try:
        return seats.execute(seat, order, run)
    except (BenchError, OSError) as error:
        return Reply("failed", str(error))
