"""What a task hands to the evaluator, and how any family's predictions become scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from socialbench.arrays import Bools, Floats, Ints, Texts
from socialbench.digests import digest_arrays
from socialbench.evaluation.bootstrap import Statistic, replicate
from socialbench.evaluation.significance import Estimate
from socialbench.evaluation.ties import tie_seeds
from socialbench.evaluation.trainer import Trainer

PredictionsT = TypeVar("PredictionsT")
_REPLICATE_DECIMALS = 5


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The test rows, in the order of the queries."""

    ids: dict[str, Texts]
    """The columns that name a row in the predictions file."""
    unit: Ints
    """What is weighted, numbered from zero: the row's user, or else the row. A copied row may be apart."""
    block: Ints
    """For each unit, what it is resampled with: its user, or the user of the row that it is a copy of."""
    groups: dict[str, Texts]
    """Each row's gender, age and so on, or "". The rows of one unit agree."""

    @classmethod
    def unnamed(cls, count: int) -> Self:
        return cls({}, np.arange(count), np.arange(count), {})

    @property
    def units(self) -> int:
        return len(self.block)

    @property
    def tie_seeds(self) -> Ints:
        return tie_seeds(self.ids, len(self.unit))

    @property
    def blocks(self) -> int:
        return int(self.block.max()) + 1


@dataclass(frozen=True, eq=False)
class Names:
    """The corpus's own ids, by the numbers that a method knows them by."""

    users: Texts
    items: Texts
    topics: Texts = field(default_factory=lambda: np.empty(0, object))
    trained: Texts = field(default_factory=lambda: np.empty(0, object))
    """Each training row's post or impression."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """One family's reading of a method's predictions."""

    statistic: Statistic
    table: dict[str, Any]
    """The columns of the predictions file, after the ids."""
    why_undefined: dict[str, str]
    no_input: Bools
    """The rows for which the method had nothing to read."""
    aggregates: dict[str, Any] = field(default_factory=dict)
    whole_run: dict[str, float] = field(default_factory=dict)
    """Metrics that resampling the test rows says nothing about."""
    width: int = 0
    """The most cells that the statistic uses for one weighting, if more than one for each row."""
    reports: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Tables for people to read, by name."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    metrics: dict[str, float | None]
    undefined: dict[str, str]
    intervals: dict[str, tuple[float, float]]
    replicates: dict[str, list[float | None]]
    counts: dict[str, int]
    aggregates: dict[str, Any]
    predictions: pd.DataFrame
    reports: dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False, kw_only=True)
class Experiment(ABC, Generic[PredictionsT]):
    """Problems and queries, which go to the method, and the truth, which does not."""

    kept_metrics: ClassVar[tuple[str, ...]]
    """Those whose replicates a record keeps. The first is the main metric."""
    group_metrics: ClassVar[tuple[str, ...]]

    rows: ScoredRows
    names: Names
    trained_on: list[Ints]
    """For each fold, the training rows' positions in their table."""
    inputs: frozenset[str]
    """What the training part has, by the names that a catalogue entry `needs`."""
    tally: dict[str, int]
    """The copies that the task found, and the rows that it left out, by cause."""

    @abstractmethod
    def predict(self, trainer: Trainer) -> PredictionsT:
        """Fit and query the method, without a look at the truth."""

    @abstractmethod
    def measure(self, predictions: PredictionsT) -> Measurement: ...

    @abstractmethod
    def inner(self, problem: Any) -> "Experiment[Any] | None":
        """The same within the training part of one of its problems, or None if that can't be split."""

    def main_score(self, trainer: Trainer) -> float | None:
        statistic = self.measure(self.predict(trainer)).statistic
        return _number(statistic(np.ones((1, self.rows.units)))[self.kept_metrics[0]][0])

    @property
    def counts(self) -> dict[str, int]:
        return {
            "train": round(float(np.mean([len(rows) for rows in self.trained_on]))),
            "test": len(self.rows.unit),
            "folds": len(self.trained_on),
            "units": self.rows.blocks,
        } | self.tally

    @property
    def split_digest(self) -> str:
        return digest_arrays([*self.trained_on, *self.rows.ids.values(), self.rows.unit])

    def evaluate(self, predictions: PredictionsT) -> Evaluation:
        found = self.measure(predictions)
        scores = found.statistic(np.ones((1, self.rows.units)))
        replicates = replicate(found.statistic, self.rows.block, max(found.width, len(self.rows.unit)))
        metrics = {name: _number(score[0]) for name, score in scores.items()}
        intervals = {
            name: Estimate(scores[name], replicates[name], self.rows.blocks, len(self.trained_on)).interval(
                name
            )
            for name in scores
            if metrics[name] is not None
        }
        metrics |= {name: _number(value) for name, value in found.whole_run.items()}
        return Evaluation(
            metrics=metrics,
            undefined={name: found.why_undefined[name] for name, value in metrics.items() if value is None},
            intervals={name: interval for name, interval in intervals.items() if interval},
            replicates={
                name: [_number(value) for value in replicates[name].round(_REPLICATE_DECIMALS)]
                for name in self.kept_metrics
            },
            counts=self.counts | {"no_input": int(found.no_input.sum())},
            aggregates=found.aggregates | {"groups": self._by_group(found.statistic)},
            predictions=pd.DataFrame(self.rows.ids | found.table | {"no_input": found.no_input}),
            reports=found.reports,
        )

    def _by_group(self, statistic: Statistic) -> dict[str, dict[str, dict[str, float | None]]]:
        report: dict[str, dict[str, dict[str, float | None]]] = {}
        for grouping, labels in self.rows.groups.items():
            for label in sorted(set(labels) - {""}):
                members = labels == label
                weights: Floats = np.zeros((1, self.rows.units))
                weights[0, self.rows.unit[members]] = 1
                scores = statistic(weights)
                report.setdefault(grouping, {})[label] = {
                    "size": int(members.sum()),
                    **{name: _number(scores[name][0]) for name in self.group_metrics},
                }
        return report


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
