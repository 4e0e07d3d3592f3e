"""One run: reuse its stored record if nothing has changed, or else fit, score and store it."""

import logging
import time
from os import PathLike
from pathlib import Path

from socialbench.data.loading import DatasetLike, LoadedDataset, load_dataset
from socialbench.digests import digest_file
from socialbench.errors import InputError
from socialbench.machine import hardware, versions, watching_memory
from socialbench.model_files import unchanged
from socialbench.notes import taking_notes
from socialbench.records import NewerRecordError, Record, load_record
from socialbench.running.entrants import MethodLike, Options
from socialbench.running.plan import Plan
from socialbench.running.setup import Setup
from socialbench.running.slots import Entry, Slot
from socialbench.running.tuning import TuningTrainer
from socialbench.storage import DEFAULT_RESULTS

log = logging.getLogger(__name__)


def run(
    task: str,
    method: MethodLike,
    dataset: DatasetLike = "demo",
    *,
    settings: Options | None = None,
    protocol: Options | None = None,
    seed: int = 0,
    tune: int = 0,
    encoding: str | None = None,
    results: str | PathLike[str] = DEFAULT_RESULTS,
    force: bool = False,
) -> Record:
    """Score one method on one task and dataset, and store its record and predictions in `results`.

    A class or an estimator is run every time, since there is no telling what its code depends on.
    """
    plan = Plan.make(task, method, settings or {}, protocol or {}, seed, tune)
    return Run(plan, load_dataset(dataset, encoding), Path(results)).result(force)


class Run:
    def __init__(self, plan: Plan, dataset: LoadedDataset, results: Path) -> None:
        self.plan, entrant = plan, plan.entrant
        self.setup = Setup(plan.task_name, dataset, plan.protocol)
        entry = Entry(entrant.name, plan.changed, plan.seed, entrant.digest, plan.budget)
        self.slot = Slot(self.setup, entry, results)
        self.versions = versions(entrant.extra, tuned=plan.budget > 0)
        self._is_damage_named = False

    def result(self, force: bool) -> Record:
        stored = self.stored()
        return stored if stored and not force else self.execute()

    def stored(self) -> Record | None:
        """The stored record, if its files are intact and nothing that it depends on has changed."""
        entrant, slot = self.plan.entrant, self.slot
        try:
            record = load_record(slot.record_path)
            predictions = digest_file(slot.predictions_path)
        except NewerRecordError:
            raise
        except InputError:
            self._name_damage(f"{slot.record_path} is a damaged record")
            return None
        except OSError:
            return None
        if predictions != record.digests.predictions:
            self._name_damage(f"{slot.predictions_path} does not match its record")
        current = (
            entrant.reusable
            and record.digests.model_dump(exclude={"split"}) == slot.digests | {"predictions": predictions}
            and record.settings == entrant.settings.model_dump(mode="json")
            and record.protocol == self.setup.task.protocol.model_dump(mode="json")
            and record.versions == self.versions
            and unchanged(record.models)
            # People open these and save them again, which must not cost them a run or their notes.
            and all(Path(report).is_file() for report in record.reports.values())
        )
        return record.model_copy(update={"cached": True}) if current else None

    def _name_damage(self, damage: str) -> None:
        if not self._is_damage_named:
            log.warning("%s, so its run is repeated.", damage)
        self._is_damage_named = True

    def execute(self) -> Record:
        self.setup.dataset.read()
        plan, start = self.plan, time.perf_counter()
        # Fail on a results folder that can't be made now, not after the work.
        self.slot.record_path.parent.mkdir(parents=True, exist_ok=True)
        with watching_memory() as peak_memory, taking_notes() as notes, plan.training() as trainer:
            experiment = self.setup.prepare()
            plan.require(experiment.inputs, self.setup.corpus.name)
            if isinstance(trainer, TuningTrainer):
                trainer.experiment = experiment
            evaluation = experiment.evaluate(experiment.predict(trainer))
        trials = trainer.trials if isinstance(trainer, TuningTrainer) else []
        in_method = trainer.seconds + sum(trial.seconds for trial in trials)
        return self.slot.save(
            experiment,
            evaluation,
            settings=plan.entrant.settings.model_dump(mode="json"),
            transductive=trainer.transductive,
            counts=evaluation.counts | notes.counts,
            seconds=round(trainer.seconds, 3),
            reused_seconds=round(notes.reused_seconds, 3),
            harness_seconds=round(time.perf_counter() - start - in_method, 3),
            peak_memory_mb=peak_memory(),
            models=notes.models,
            versions=self.versions,
            trials=trials,
            hardware=hardware() | notes.hardware,
        )
