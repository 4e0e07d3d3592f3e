"""A run as it was asked for, with every name and option checked before any data is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

from threadpoolctl import threadpool_limits

from socialbench import registry
from socialbench.errors import DoesNotFitError, InputError
from socialbench.evaluation.trainer import Trainer
from socialbench.progress import bar
from socialbench.running.entrants import Entrant, MethodLike, Options, find_entrant
from socialbench.running.setup import check_protocol
from socialbench.running.tuning import TuningTrainer, search_ranges

_MOST_TRIALS = 10_000


@dataclass(frozen=True, eq=False)
class Plan:
    task_name: str
    protocol: Options
    """As given: a dataset's own defaults still go underneath."""
    entrant: Entrant
    seed: int
    budget: int
    """Of tuning trials."""
    given: frozenset[str]
    """The settings that the user gave, which are not tuned."""

    @classmethod
    def make(
        cls, task: str, method: MethodLike, settings: Options, protocol: Options, seed: int, budget: int = 0
    ) -> Self:
        entrant = find_entrant(registry.find_task(task), method, settings)
        check_protocol(task, protocol)
        if not isinstance(budget, Integral) or not 0 <= budget <= _MOST_TRIALS:
            raise InputError(f"tune takes from 0 to {_MOST_TRIALS:,} trials, not {budget}.")
        return cls(task, protocol, entrant, checked_seed(seed), int(budget), frozenset(settings))

    @property
    def changed(self) -> dict[str, Any]:
        """The settings that name the run. Under tuning, so does one that is held at its default."""
        settings = self.entrant.settings
        held = {
            name for name in self.given & type(settings).model_fields.keys() if settings.search_range(name)
        }
        return self.entrant.changed | (settings.model_dump(mode="json", include=held) if self.budget else {})

    @property
    def is_tuned(self) -> bool:
        return bool(self.budget and search_ranges(self.entrant.settings, self.given))

    def varied(self, settings: Options, seed: int) -> Self:
        """Without loading the method again."""
        entrant = self.entrant.with_settings(settings)
        return replace(self, entrant=entrant, seed=checked_seed(seed), given=frozenset(settings))

    @contextmanager
    def training(self) -> Iterator[Trainer]:
        entrant = self.entrant
        # Sums split over threads round differently, so one thread is what repeats exactly.
        with threadpool_limits(1), entrant.blamed(), bar(f"{self.task_name} {entrant.name}"):
            if self.budget:
                yield TuningTrainer(entrant, self.given, self.seed, self.budget)
            else:
                yield Trainer(
                    entrant.name, lambda: entrant.method(entrant.settings, self.seed), entrant.needs
                )

    def require(self, inputs: frozenset[str], dataset: str) -> None:
        if missing := [need for need in self.entrant.needs if need not in inputs]:
            if never := set(missing) & set(registry.find_task(self.task_name).lacks):
                raise DoesNotFitError(
                    f"{self.entrant.name} needs {min(never)}, which {self.task_name} never gives."
                )
            raise DoesNotFitError(
                f"{self.entrant.name} needs {' and '.join(missing)}, which the training part of {dataset} "
                "does "
                "not have."
            )


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {seed}.")
    return int(seed)
