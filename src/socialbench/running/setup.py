"""A task on a dataset, before any method takes part."""

from typing import Any

from socialbench import registry
from socialbench.core.settings import Options
from socialbench.data.corpus import Corpus
from socialbench.data.loading import LoadedDataset
from socialbench.errors import DoesNotFitError
from socialbench.evaluation.experiment import Experiment
from socialbench.running.config import RunConfig


class Setup:
    """Making one checks the protocol, and reads no data yet."""

    def __init__(self, task: str, dataset: LoadedDataset, protocol: Options | None = None) -> None:
        self.entry, self.dataset = registry.find_task(task), dataset
        self.family = registry.load_family(self.entry)
        defaults = dataset.protocols.get(task, {})
        self.task = registry.make_task(self.entry, {**defaults, **(protocol or {})})
        self.protocol = self.task.protocol.model_dump(mode="json")
        self.changed = self.task.protocol.changed_from(self.task.protocol.model_construct(None, **defaults))

    @property
    def corpus(self) -> Corpus:
        return self.dataset.corpus

    def prepare(self) -> Experiment[Any]:
        return self.task.prepare(self.corpus)

    def require(self, config: RunConfig, inputs: frozenset[str]) -> None:
        """Refuses a method that needs an input which the training part lacks."""
        missing, needs = [need for need in config.needs if need not in inputs], f"{config.method} needs"
        if never := set(missing) & set(self.entry.lacks):
            raise DoesNotFitError(f"{needs} {min(never)}, which {self.entry.name} never gives.")
        if missing:
            where = f"the training part of {self.dataset.name}"
            raise DoesNotFitError(f"{needs} {' and '.join(missing)}, which {where} does not have.")
