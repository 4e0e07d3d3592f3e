"""What every method must do, as tests to inherit. They run on `demo`, and need no pytest of their own.

class TestMine(socialbench.testing.MethodContract):
    task, method = "gender", "mine.py"
"""

from functools import cached_property
from typing import Any, ClassVar
from unittest.mock import patch

import numpy as np
import pandas as pd

from socialbench.core.settings import Options
from socialbench.data.corpus import Corpus
from socialbench.data.loading import load, load_dataset
from socialbench.running.method_spec import MethodLike
from socialbench.running.plan import Plan
from socialbench.running.setup import Setup

_TOO_GOOD = 0.95
_BATCH_ROUNDING = 1e-5


class MethodContract:
    task: ClassVar[str]
    method: ClassVar[MethodLike]
    settings: ClassVar[Options] = {}
    protocol: ClassVar[Options] = {}
    is_chance: ClassVar[bool] = False
    """Set this for a baseline that is not meant to beat chance."""

    def test_scores_are_finite_and_of_the_right_shape(self) -> None:
        fit = self._shared_fit()
        fit.scores(fit.queries)

    def test_the_same_seed_gives_the_same_result(self) -> None:
        first = self._shared_fit()
        # A method that draws from the global generator must not pass by luck.
        np.random.random()
        second = _Fit(first.plan, first.setup)
        assert np.array_equal(first.scores(first.queries), second.scores(second.queries)), (
            "two fits with one seed differ: take all randomness from self.seed"
        )

    def test_a_prediction_does_not_depend_on_its_batch(self) -> None:
        fit = self._shared_fit()
        together = fit.scores(fit.queries)
        for rows in (np.array([7]), np.array([40, 3, 90])):
            assert np.allclose(fit.scores(_take(fit.queries, rows)), together[rows], 0, _BATCH_ROUNDING), (
                "a query is scored differently alone than among others"
            )

    def test_empty_and_unseen_users_are_scored(self) -> None:
        fit, demo = self._shared_fit(), load("demo")
        if added := fit.setup.family.blank_rows(demo):
            tables = demo.tables | {name: pd.concat([demo.tables[name], added[name]]) for name in added}
            corpus = Corpus(name="demo", media=demo.media, **tables)
            fit = _Fit(fit.plan, Setup(self.task, load_dataset(corpus), self.protocol))
        assert len(fit.scores(fit.setup.family.blank_queries(fit.problem, fit.queries))) > 0

    def test_on_demo_it_lands_between_chance_and_perfect(self) -> None:
        fit = self._shared_fit()
        method = fit.method
        with fit.plan.training() as runner, patch.object(runner, "fit") as fitting:
            fitting.side_effect = lambda problem: method if problem is fit.problem else runner.refit(problem)
            score = fit.experiment.main_score(runner)
        assert score is not None
        metric, ceiling = fit.experiment.kept_metrics[0], fit.setup.task.chance_ceiling
        assert (score < ceiling) == self.is_chance, f"{metric} is {score:.3f}, and chance reaches {ceiling}"
        assert score < _TOO_GOOD, f"{metric} is {score:.3f}, which demo's noise allows only through a leak"

    @classmethod
    def _shared_fit(cls) -> "_Fit":
        """One fit serves a class's tests. Only the latest is kept, since a fit may be large."""
        if cls not in _latest:
            _latest.clear()
            plan = Plan.make(cls.task, cls.method, cls.settings)
            _latest[cls] = _Fit(plan, Setup(cls.task, load_dataset(load("demo")), cls.protocol))
        return _latest[cls]


class _Fit:
    """A method, fitted on the first fold."""

    def __init__(self, plan: Plan, setup: Setup) -> None:
        self.plan, self.setup, self.experiment = plan, setup, setup.prepare()
        self.problem, self.queries = self.experiment.first_fold()

    @cached_property
    def method(self) -> Any:
        with self.plan.training() as runner:
            return runner.fit(self.problem)

    def scores(self, queries: Any) -> Any:
        """Checked as the evaluator checks them."""
        method = self.method
        with self.plan.training() as runner:
            return self.setup.family.checked_scores(runner, method, self.problem, queries)


_latest: dict[type, _Fit] = {}


def _take(queries: Any, rows: Any) -> Any:
    return queries[rows] if isinstance(queries, np.ndarray) else queries.take(rows)
