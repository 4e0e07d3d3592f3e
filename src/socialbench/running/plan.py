"""A method as a user asked for it, with every name and setting checked before any data is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Self

from threadpoolctl import threadpool_limits

from socialbench import registry
from socialbench.core.progress import bar
from socialbench.core.settings import Options
from socialbench.errors import InputError
from socialbench.evaluation.method_runner import MethodRunner
from socialbench.running.config import RunConfig, checked_seed
from socialbench.running.method_spec import MethodLike, MethodSpec, resolve_method
from socialbench.running.tuning import TuningRunner, search_ranges

_MOST_TRIALS = 10_000


@dataclass(frozen=True, eq=False)
class Plan:
    task: str
    spec: MethodSpec
    seed: int
    budget: int
    given: frozenset[str]
    """The settings that the user gave, which are not tuned."""

    @classmethod
    def make(cls, task: str, method: MethodLike, settings: Options, seed: int = 0, budget: int = 0) -> Self:
        spec = resolve_method(registry.find_task(task), method, settings)
        if not isinstance(budget, Integral) or not 0 <= budget <= _MOST_TRIALS:
            raise InputError(f"tune takes from 0 to {_MOST_TRIALS:,} trials, not {budget}.")
        return cls(task, spec, checked_seed(seed), int(budget), frozenset(settings))

    @cached_property
    def config(self) -> RunConfig:
        spec, settings = self.spec, self.spec.settings
        values, defaults = settings.model_dump(mode="json"), type(settings)()
        tunable = filter(settings.search_range, type(settings).model_fields) if self.budget else ()
        held = {name: values[name] for name in tunable if name in self.given}
        return RunConfig(
            method=spec.name,
            seed=self.seed,
            settings=values,
            changed=settings.changed_from(defaults) | held,
            budget=self.budget,
            is_tuned=bool(self.budget and search_ranges(settings, self.given)),
            digest=spec.digest,
            reusable=spec.reusable,
            needs=spec.needs,
            extra=spec.extra,
        )

    def with_settings(self, settings: Options) -> Self:
        """The same plan with other settings, without loading the method again."""
        return replace(self, spec=self.spec.with_settings(settings), given=frozenset(settings))

    @contextmanager
    def training(self) -> Iterator[MethodRunner]:
        spec = self.spec
        # Sums split over threads round differently, so one thread is what repeats exactly.
        with threadpool_limits(1), spec.user_errors(), bar(f"{self.task} {spec.name}"):
            if self.budget:
                yield TuningRunner(spec, self.given, self.seed, self.budget)
            else:
                yield MethodRunner(spec.name, lambda: spec.method(spec.settings, self.seed), spec.needs)
