"""Where a run is stored in a results folder, and storing it there."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from socialbench.digests import digest_code, digest_file, digest_json
from socialbench.errors import InputError
from socialbench.evaluation.experiment import Evaluation, Experiment
from socialbench.evaluation.rules import RULES
from socialbench.overwriting import Writer, is_replaceable, set_aside, write_sparing
from socialbench.records import Changed, Digests, Record, load_record, save_record
from socialbench.running.outputs import is_parquet, report_bytes, save_report, write_predictions
from socialbench.running.setup import Setup
from socialbench.storage import atomic_write

_RUNNER = "socialbench.running.runner"


@dataclass(frozen=True)
class Entry:
    """What tells a run from the others of its task and dataset."""

    method: str
    changed: dict[str, Any]
    """The settings that differ from their defaults."""
    seed: int
    code: str
    """The method's digest."""
    budget: int = 0
    verified: bool = True


class Slot:
    def __init__(self, setup: Setup, entry: Entry, results: Path) -> None:
        self.setup, self.entry = setup, entry
        self.changed = Changed(settings=entry.changed, protocol=setup.changed)
        task, dataset = setup.entry.name, setup.dataset
        self.digests = {
            "data": dataset.digest,
            "reader": dataset.reader_digest,
            "task": digest_json([digest_code(type(setup.task).__module__), digest_code(_RUNNER)]),
            "method": entry.code,
        }
        # The code is no part of the name, so a run repeated after an edit replaces its outdated record.
        # The rules are, since an earlier board would lose a row.
        run: list[object] = [task, entry.method, dataset.name, dataset.digest, entry.seed]
        run += [entry.budget, entry.verified] if entry.budget or not entry.verified else []
        identity = digest_json([run, self.changed.model_dump(), RULES])
        names = map(_in_a_file_name, (task, dataset.name, entry.method))
        self.record_path = results.resolve() / f"{'.'.join(names)}-{identity[:12]}.json"
        self.predictions_path = self.record_path.with_suffix(".parquet")
        self.failure_path = self.record_path.with_suffix(".failed.txt")

    def save(self, experiment: Experiment[Any], evaluation: Evaluation, **fields: Any) -> Record:
        """`fields` are those of the record that tell how the predictions were made."""
        corpus = self.setup.corpus
        predictions = self._save_predictions(
            partial(write_predictions, evaluation.predictions, corpus.simulated)
        )
        record = Record(
            task=self.setup.entry.name,
            dataset=corpus.name,
            simulated=corpus.simulated,
            method=self.entry.method,
            protocol=self.setup.task.protocol.model_dump(mode="json"),
            changed=self.changed,
            seed=self.entry.seed,
            budget=self.entry.budget,
            verified=self.entry.verified,
            rules=RULES,
            metric=experiment.kept_metrics[0],
            metrics=evaluation.metrics,
            undefined=evaluation.undefined,
            intervals=evaluation.intervals,
            predictions=str(self.predictions_path),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            digests=Digests(**self.digests, split=experiment.split_digest, predictions=predictions),
            aggregates=evaluation.aggregates,
            replicates=evaluation.replicates,
            **fields,
        )
        reports = {name: report_bytes(report) for name, report in evaluation.reports.items()}
        return self._save_record(record, reports)

    def receive(self, files: Mapping[str, bytes]) -> None:
        """Store a run that another machine made, from its files by name."""
        record = Record.model_validate_json(files[self.record_path.name])
        reports = {name: files[file] for name, file in record.reports.items()}
        self._save_predictions(lambda scratch: scratch.write_bytes(files[self.predictions_path.name]))
        self._save_record(record, reports)

    def save_failure(self, text: str) -> None:
        self.clear_failure()
        content = text.encode(errors="backslashreplace")
        # The cause may be that the disk is full.
        with suppress(OSError):
            write_sparing(self.failure_path, "failure", lambda scratch: scratch.write_bytes(content))

    def clear_failure(self) -> None:
        with suppress(OSError):
            if is_replaceable(self.failure_path, "failure"):
                self.failure_path.unlink()
            else:
                set_aside(self.failure_path)

    def _save_predictions(self, write: Writer) -> str:
        """Returns the file's digest."""
        with atomic_write(self.predictions_path) as scratch:
            write(scratch)
            if self._has_edited_predictions(digest_file(scratch)):
                set_aside(self.predictions_path)
            return digest_file(scratch)

    def _save_record(self, record: Record, reports: Mapping[str, bytes]) -> Record:
        paths = {
            name: str(save_report(content, self.record_path.with_suffix(f".{name}.csv")))
            for name, content in reports.items()
        }
        # The record comes last, since it says that the others are there.
        record = record.model_copy(update={"reports": paths})
        if self._has_edited_record():
            set_aside(self.record_path)
        save_record(record, self.record_path)
        self.clear_failure()
        return record

    def _has_edited_predictions(self, new: str) -> bool:
        """Without a sound record, any others than the `new` may be. A file that no longer opens is not."""
        known = {new}
        with suppress(InputError, OSError):
            known.add(load_record(self.record_path).digests.predictions)
        return is_parquet(self.predictions_path) and digest_file(self.predictions_path) not in known

    def _has_edited_record(self) -> bool:
        """It still parses, and no longer matches its checksum."""
        with suppress(ValueError, OSError):
            json.loads(self.record_path.read_bytes())
            try:
                load_record(self.record_path)
            except InputError:
                return True
        return False


def _in_a_file_name(name: str) -> str:
    """Short in bytes too, since a file's name has at most 255."""
    return re.sub(r"[^\w-]", "_", name)[:40].encode()[:90].decode(errors="ignore")
