"""Choosing a method's settings with Optuna, inside each fold, on the inner split."""

import logging
import time
from collections.abc import Collection
from itertools import chain
from typing import Any, get_args

import numpy as np

from socialbench.core.notes import taking_notes
from socialbench.core.progress import track
from socialbench.core.settings import Search, Settings
from socialbench.errors import BenchError, DoesNotFitError, InputError
from socialbench.evaluation.experiment import Experiment
from socialbench.evaluation.method_runner import MethodRunner
from socialbench.results.records import Trial
from socialbench.running.method_spec import MethodSpec

log = logging.getLogger(__name__)

_MOST_AT_RANDOM = 10
_DIGITS = 4


class TuningRunner(MethodRunner):
    """Each `fit` searches first. `seconds` leaves the search out, to compare with an untuned run's."""

    def __init__(self, spec: MethodSpec, fixed: Collection[str], seed: int, budget: int) -> None:
        super().__init__(spec.name, lambda: spec.method(self._chosen, seed), spec.needs)
        self._spec, self._seed, self._budget = spec, seed, budget
        self._chosen, self._ranges = spec.settings, search_ranges(spec.settings, fixed)
        self.experiment: Experiment[Any] | None = None
        self.trials: list[Trial] = []

    def fit(self, problem: object) -> Any:
        if self._ranges and self.experiment:
            self._search(validation(self.experiment, problem))
        return self.refit(problem)

    def _search(self, inner: Experiment[Any]) -> None:
        # Imported here because it is slow to load.
        import optuna

        optuna.logging.set_verbosity(logging.ERROR)
        sampler = optuna.samplers.TPESampler(
            seed=self._seed, n_startup_trials=min(_MOST_AT_RANDOM, self._budget // 2)
        )
        study = optuna.create_study(direction="maximize", sampler=sampler)
        fold = self.trials[-1].fold + 1 if self.trials else 0
        # The defaults are the first trial, so the choice is never worse than they are on validation data.
        trials = [self._try({}, inner, fold)]
        for _ in track(range(1, self._budget), "Tuning"):
            proposal = study.ask()
            trials.append(
                self._try({name: self._suggest(proposal, name) for name in self._ranges}, inner, fold)
            )
            study.tell(proposal, -1.0 if trials[-1].score is None else trials[-1].score)
        best = max(trials, key=lambda trial: -np.inf if trial.score is None else trial.score)
        self.trials += [trial.model_copy(update={"chosen": trial is best}) for trial in trials]
        self._chosen = _with(self._spec.settings, best.settings)

    def _suggest(self, proposal: Any, name: str) -> float:
        search, field = self._ranges[name], type(self._chosen).model_fields[name]
        members = get_args(field.annotation)
        if int not in (field.annotation, *members, *chain(*map(get_args, members))):
            return float(
                f"{proposal.suggest_float(name, search.low, search.high, log=search.log):.{_DIGITS}g}"
            )
        step = next((rule.multiple_of for rule in field.metadata if getattr(rule, "multiple_of", None)), 1)
        low, high = int(-(-search.low // step)), int(search.high // step)
        return int(step * proposal.suggest_int(name, low, high, log=search.log))

    def _try(self, values: dict[str, Any], inner: Experiment[Any], fold: int) -> Trial:
        """Settings that are refused, or that diverge, use up their trial."""
        start, score, cause = time.perf_counter(), None, ""
        try:
            settings = _with(self._spec.settings, values)
            # With separate notes, or the run would be charged for what the trials took from the cache.
            with self._spec.user_errors(), taking_notes():
                score = inner.main_score(
                    MethodRunner(self.name, lambda: self._spec.method(settings, self._seed))
                )
        except (BenchError, ArithmeticError, ValueError) as error:
            # Only its kind: a record holds no text of the data, and a message might.
            cause = type(error.__cause__ or error).__name__
            log.warning("A trial of %s failed: %s", self.name, error)
        return Trial(
            fold=fold,
            settings=values,
            score=score,
            seconds=round(time.perf_counter() - start, 3),
            error=cause,
        )


def validation(experiment: Experiment[Any], problem: object) -> Experiment[Any]:
    if (inner := experiment.inner(problem)) is None:
        raise DoesNotFitError(
            "tuning needs labelled training rows to hold out, and there are none or too few."
        )
    return inner


def search_ranges(settings: Settings, fixed: Collection[str]) -> dict[str, Search]:
    """The ranges to tune over, without what the user has set and what their other settings rule out."""

    def is_allowed(name: str, search: Search) -> bool:
        for value in {search.low, search.high} - {getattr(settings, name)}:
            try:
                _with(settings, {name: value})
            except InputError:
                continue
            return True
        return False

    declared = {
        name: settings.search_range(name) for name in type(settings).model_fields if name not in fixed
    }
    return {name: search for name, search in declared.items() if search and is_allowed(name, search)}


def _with(settings: Settings, values: dict[str, Any]) -> Settings:
    return settings.parse(settings.model_dump(exclude_unset=True) | values, "setting") if values else settings
