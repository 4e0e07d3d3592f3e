"""What is known of a suite's jobs before they run, and what is kept of those that end without a record."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from socialbench import registry
from socialbench.data.loading import LoadedDataset, load_dataset, needs_download
from socialbench.digests import digest_bytes, digest_json
from socialbench.errors import BenchError, DoesNotFitError, InputError
from socialbench.records import Record, load_record
from socialbench.running.runner import Run
from socialbench.running.tuning import validation
from socialbench.storage import atomic_write, cache_folder
from socialbench.sweeping.orders import Reply, Status
from socialbench.sweeping.own_code import DescribedPlan
from socialbench.sweeping.suite_file import Job


@dataclass(frozen=True, eq=False)
class Outcome:
    job: Job
    status: Status
    """A run is skipped if it does not fit, and waiting only in a dry run."""
    record: Record | None = None
    cause: str = ""
    bad_input: bool = False

    @property
    def gist(self) -> str:
        return _gist(self.cause)


class Ledger:
    def __init__(self, results: Path, force: bool, is_dry: bool) -> None:
        self._results, self._force, self._is_dry = results, force, is_dry
        self._load = cache(_load)
        self._inputs: dict[str, frozenset[str] | InputError] = {}

    def look_up(self, job: Job) -> Outcome | Run:
        """The run, if it has to be made."""
        self._note_import(job)
        if job.failure:
            return Outcome(job, "failed", cause=job.failure.cause, bad_input=job.failure.bad_input)
        if job.plan is None:
            return Outcome(job, "skipped", cause=job.obstacle)
        dataset = self._load(job.dataset, job.encoding)
        try:
            if isinstance(dataset, BenchError):
                raise dataset
            run = Run(job.plan, dataset, self._results)
            return self.settled(job, run) or run
        except BenchError as error:
            return refused(job, error)

    def _note_import(self, job: Job) -> None:
        """A method that can't be imported has no runs to name its failure after."""
        if self._is_dry or not (job.failure or isinstance(job.plan, DescribedPlan)):
            return
        path = self._results / f"import-{digest_json(job.method)[:12]}.failed.txt"
        if job.failure:
            _keep(path, f"{job}\n{job.failure.cause}\n")
        else:
            with suppress(OSError):
                path.unlink()

    def settled(self, job: Job, run: Run) -> Outcome | None:
        """Another suite may have made the run since it was looked up."""
        stored = run.stored()
        if self._force:
            return None
        if stored:
            if not self._is_dry:
                run.slot.clear_failure()
            return Outcome(job, "reused", stored)
        with suppress(OSError, ValueError):
            checksum, _, cause = _misfit_path(run).read_text(encoding="utf-8").partition("\n")
            if run.plan.entrant.reusable and checksum == digest_bytes(cause.encode()):
                return Outcome(job, "skipped", cause=cause)
        return None

    def foresee(self, job: Job) -> Outcome:
        """For a dry run, which splits the data to see what fits, and downloads nothing."""
        if job.plan and isinstance(job.dataset, str) and needs_download(job.dataset):
            if job.task not in registry.find_dataset(job.dataset).tasks:
                return Outcome(job, "skipped", cause=f"{job.dataset} is not a dataset of {job.task}.")
            return Outcome(job, "waiting", cause="its dataset is not fetched yet, so the fit is not checked.")
        run = self.look_up(job)
        if isinstance(run, Outcome):
            return run
        key = digest_json([job.task, str(job.dataset), job.encoding, run.setup.changed, run.plan.is_tuned])
        try:
            if key not in self._inputs:
                self._inputs[key] = _inputs_of(run)
            if isinstance(inputs := self._inputs[key], InputError):
                raise inputs
            run.plan.require(inputs, run.setup.dataset.name)
        except InputError as error:
            return refused(job, error)
        with suppress(OSError, ValueError):
            cause = _gist(run.slot.failure_path.read_text(encoding="utf-8").partition("\n")[2])
            return Outcome(job, "waiting", cause=f"it failed last time: {cause}")
        return Outcome(job, "waiting")

    def note(self, job: Job, run: Run, reply: Reply) -> Outcome:
        if reply.status == "ran":
            try:
                return Outcome(job, "ran", load_record(run.slot.record_path))
            except (BenchError, OSError) as error:
                reply = Reply("failed", str(error))
        if reply.status == "failed":
            run.slot.save_failure(f"{job}\n{reply.cause}\n")
        else:
            # Finding this out again would take a process, and the dataset's split.
            _keep(_misfit_path(run), f"{digest_bytes(reply.cause.encode())}\n{reply.cause}")
        return Outcome(job, reply.status, cause=reply.cause, bad_input=reply.bad_input)


def refused(job: Job, error: BenchError) -> Outcome:
    status: Status = "skipped" if isinstance(error, DoesNotFitError) else "failed"
    return Outcome(job, status, cause=str(error), bad_input=isinstance(error, InputError))


def _gist(cause: str) -> str:
    """A traceback ends with its cause, and anything else starts with it."""
    return (cause.strip().splitlines() or [""])[-1 if cause.startswith("Traceback") else 0]


def _load(dataset: str | Path, encoding: str | None) -> LoadedDataset | BenchError:
    """The error is returned, so that a dataset that can't be had is tried once and not for every run."""
    try:
        return load_dataset(dataset, encoding)
    except BenchError as error:
        return error
    except OSError as error:
        return BenchError(str(error))


def _inputs_of(run: Run) -> frozenset[str] | InputError:
    try:
        experiment: Any = run.setup.prepare()
        if run.plan.is_tuned:
            validation(
                experiment, experiment.folds[0][0] if hasattr(experiment, "folds") else experiment.problem
            )
        return frozenset(experiment.inputs)
    except InputError as error:
        return error


def _misfit_path(run: Run) -> Path:
    key = digest_json([run.slot.record_path.name, run.slot.digests, run.setup.task.protocol.model_dump()])
    return cache_folder() / "misfits" / f"{key[:32]}.txt"


def _keep(path: Path, text: str) -> None:
    # The cause may be that the disk is full.
    with suppress(OSError), atomic_write(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
