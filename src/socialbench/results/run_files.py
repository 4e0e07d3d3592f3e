"""The files of one run in a results folder: its record, predictions and reports, or its failure."""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from socialbench.cache.digests import digest_file
from socialbench.cache.storage import atomic_write
from socialbench.data.io.overwriting import Writer, is_replaceable, set_aside, write_no_clobber
from socialbench.errors import InputError
from socialbench.results.outputs import is_parquet, report_bytes, save_report, write_predictions
from socialbench.results.records import NewerRecordError, Record, load_record, save_record

log = logging.getLogger(__name__)


class RunFiles:
    def __init__(self, results: Path, names: Iterable[str], identity: str) -> None:
        self.record = results.resolve() / f"{'.'.join(map(_in_a_file_name, names))}-{identity[:12]}.json"
        self.predictions = self.record.with_suffix(".parquet")
        self.failure = self.record.with_suffix(".failed.txt")
        self._has_warned = False

    def load(self) -> Record | None:
        """The stored record, unless one of its files is missing or damaged."""
        try:
            record = load_record(self.record)
            if digest_file(self.predictions) == record.digests.predictions:
                # People open reports and save them again, which must not cost them a run or their notes.
                return record if all(Path(report).is_file() for report in record.reports.values()) else None
            damage = f"{self.predictions} does not match its record"
        except NewerRecordError:
            raise
        except InputError:
            damage = f"{self.record} is a damaged record"
        except OSError:
            return None
        if not self._has_warned:
            log.warning("%s, so its run is repeated.", damage)
        self._has_warned = True
        return None

    def save_predictions(self, predictions: pd.DataFrame, simulated: bool) -> str:
        """Returns the file's digest."""
        return self._save_predictions(partial(write_predictions, predictions, simulated))

    def save_record(self, record: Record, reports: Mapping[str, pd.DataFrame]) -> Record:
        return self._save_record(record, {name: report_bytes(report) for name, report in reports.items()})

    def receive(self, files: Mapping[str, bytes]) -> None:
        """Store a run that another machine made, from its files by name."""
        record = Record.model_validate_json(files[self.record.name])
        self._save_predictions(lambda scratch: scratch.write_bytes(files[self.predictions.name]))
        self._save_record(record, {name: files[file] for name, file in record.reports.items()})

    def save_failure(self, text: str) -> None:
        self.clear_failure()
        content = text.encode(errors="backslashreplace")
        # The cause may be that the disk is full.
        with suppress(OSError):
            write_no_clobber(self.failure, "failure", lambda scratch: scratch.write_bytes(content))

    def clear_failure(self) -> None:
        with suppress(OSError):
            if is_replaceable(self.failure, "failure"):
                self.failure.unlink()
            else:
                set_aside(self.failure)

    def _save_predictions(self, write: Writer) -> str:
        with atomic_write(self.predictions) as scratch:
            write(scratch)
            if self._has_edited_predictions(digest_file(scratch)):
                set_aside(self.predictions)
            return digest_file(scratch)

    def _save_record(self, record: Record, reports: Mapping[str, bytes]) -> Record:
        paths = {
            name: str(save_report(content, self.record.with_suffix(f".{name}.csv")))
            for name, content in reports.items()
        }
        # The record comes last, since it says that the others are there.
        record = record.model_copy(update={"reports": paths})
        if self._has_edited_record():
            set_aside(self.record)
        save_record(record, self.record)
        self.clear_failure()
        return record

    def _has_edited_predictions(self, new: str) -> bool:
        """Whether the stored file opens, and is neither the `new` one nor the one that its record names."""
        known = {new}
        with suppress(InputError, OSError):
            known.add(load_record(self.record).digests.predictions)
        return is_parquet(self.predictions) and digest_file(self.predictions) not in known

    def _has_edited_record(self) -> bool:
        """Whether the stored file still parses, and no longer matches its checksum."""
        with suppress(ValueError, OSError):
            json.loads(self.record.read_bytes())
            try:
                load_record(self.record)
            except InputError:
                return True
        return False


def _in_a_file_name(name: str) -> str:
    """A safe form of the name. It is short in bytes too, since a file's name has at most 255."""
    return re.sub(r"[^\w-]", "_", name)[:40].encode()[:90].decode(errors="ignore")
