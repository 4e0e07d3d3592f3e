"""One run: reuse its stored record if nothing has changed, or else fit, score and store it."""

import time
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from socialbench.data.loading import DatasetLike, LoadedDataset, load_dataset
from socialbench.digests import digest_bytes, digest_class, digest_code, digest_json
from socialbench.errors import DoesNotFitError, InputError
from socialbench.evaluation.experiment import RULES
from socialbench.evaluation.trainer import Trainer
from socialbench.machine import hardware, versions, watching_memory
from socialbench.method import Method
from socialbench.model_files import unchanged
from socialbench.notes import taking_notes
from socialbench.progress import bar
from socialbench.records import Changed, Digests, NewerRecordError, Record, load_record, save_record
from socialbench.running.outputs import save_predictions, save_report
from socialbench.running.plan import Options, Plan
from socialbench.storage import DEFAULT_RESULTS


def run(
    task: str,
    method: str | type[Method[Any, Any]],
    dataset: DatasetLike = "demo",
    *,
    settings: Options | None = None,
    protocol: Options | None = None,
    seed: int = 0,
    encoding: str | None = None,
    results: str | PathLike[str] = DEFAULT_RESULTS,
    force: bool = False,
) -> Record:
    """Score one method on one task and dataset, and store its record and predictions in `results`.

    A method given as a class is run every time, since there is no telling what its code depends on.
    """
    plan = Plan.make(task, method, settings or {}, protocol or {}, seed)
    return Run(plan, load_dataset(dataset, encoding), Path(results)).result(force)


class Run:
    def __init__(self, plan: Plan, dataset: LoadedDataset, results: Path) -> None:
        self.plan = plan
        self.corpus = dataset.corpus
        protocol_type, kind = plan.task.protocol_type(), f"{plan.task_name} protocol option"
        usual = dataset.protocols.get(plan.task_name, {})
        self.protocol = protocol_type.parse({**usual, **plan.protocol}, kind)
        self.changed = Changed(
            settings=plan.settings.changed_from(plan.method.settings_type()()),
            protocol=self.protocol.changed_from(protocol_type.parse(usual, kind)),
        )
        self.digests = {
            "data": self.corpus.digest,
            "reader": dataset.reader_digest,
            "task": digest_json([digest_code(plan.task.__module__), digest_code(__name__)]),
            "method": digest_code(plan.method.__module__) if plan.catalogued else digest_class(plan.method),
        }
        # The code is no part of the name, so a run repeated after an edit replaces its outdated record.
        identity = [plan.task_name, plan.method_name, self.corpus.name, self.corpus.digest, plan.seed]
        stem = plan.file_stem(self.corpus.name, digest_json([identity, self.changed.model_dump()]))
        self.record_path = results.resolve() / f"{stem}.json"
        self.predictions_path = results.resolve() / f"{stem}.parquet"

    def result(self, force: bool) -> Record:
        stored = self.stored()
        return stored if stored and not force else self.execute()

    def stored(self) -> Record | None:
        """The stored record, if its files are intact and nothing that it depends on has changed."""
        try:
            record = load_record(self.record_path)
            predictions = digest_bytes(self.predictions_path.read_bytes())
        except NewerRecordError:
            raise
        except (OSError, InputError):
            return None
        current = (
            self.plan.catalogued
            and record.digests.model_dump(exclude={"split"}) == self.digests | {"predictions": predictions}
            and record.settings == self.plan.settings.model_dump(mode="json")
            and record.protocol == self.protocol.model_dump(mode="json")
            and record.versions == versions(self.plan.extra)
            and unchanged(record.models)
            # People open these and save them again, which must not cost them a run or their notes.
            and all(Path(report).is_file() for report in record.reports.values())
        )
        return record.model_copy(update={"cached": True}) if current else None

    def execute(self) -> Record:
        plan, start = self.plan, time.perf_counter()
        # Fail on a results folder that can't be made now, not after the work.
        self.record_path.parent.mkdir(parents=True, exist_ok=True)
        trainer = Trainer(plan.method_name, lambda: plan.method(plan.settings, plan.seed))
        # Sums split over threads round differently, so one thread is what repeats exactly.
        with (
            watching_memory() as peak_memory,
            taking_notes() as notes,
            threadpool_limits(1),
            bar(f"{plan.task_name} {plan.method_name}"),
        ):
            experiment = plan.task(self.protocol).prepare(self.corpus)
            if missing := [need for need in plan.needs if need not in experiment.inputs]:
                raise DoesNotFitError(
                    f"{plan.method_name} needs {' and '.join(missing)}, which the training part of "
                    f"{self.corpus.name} does not have."
                )
            evaluation = experiment.evaluate(experiment.predict(trainer))
        predictions = save_predictions(evaluation.predictions, self.corpus.simulated, self.predictions_path)
        paths = {name: self.record_path.with_suffix(f".{name}.csv") for name in evaluation.reports}
        for name, path in paths.items():
            save_report(evaluation.reports[name], path)
        record = Record(
            task=plan.task_name,
            dataset=self.corpus.name,
            simulated=self.corpus.simulated,
            method=plan.method_name,
            settings=plan.settings.model_dump(mode="json"),
            protocol=self.protocol.model_dump(mode="json"),
            changed=self.changed,
            seed=plan.seed,
            transductive=trainer.transductive,
            rules=RULES,
            metric=experiment.kept_metrics[0],
            metrics=evaluation.metrics,
            undefined=evaluation.undefined,
            intervals=evaluation.intervals,
            counts=experiment.counts | notes.counts,
            seconds=round(trainer.seconds, 3),
            reused_seconds=round(notes.reused_seconds, 3),
            harness_seconds=round(time.perf_counter() - start - trainer.seconds, 3),
            peak_memory_mb=peak_memory(),
            predictions=str(self.predictions_path),
            reports={name: str(path) for name, path in paths.items()},
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            digests=Digests(**self.digests, split=experiment.split_digest, predictions=predictions),
            models=notes.models,
            versions=versions(plan.extra),
            hardware=hardware() | notes.hardware,
            aggregates=evaluation.aggregates,
            replicates=evaluation.replicates,
        )
        save_record(record, self.record_path)
        return record
