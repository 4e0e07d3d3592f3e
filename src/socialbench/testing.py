"""What every method must do, as tests to inherit. They run on `demo`, and need no pytest of their own.

class TestMine(socialbench.testing.MethodContract):
    task, method = "gender", "mine.py"
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from socialbench import registry
from socialbench.corpus import Corpus
from socialbench.data.loading import load, load_dataset
from socialbench.problems.posts import none_given
from socialbench.running.entrants import MethodLike, Options
from socialbench.running.plan import Plan
from socialbench.running.setup import Setup

# On demo: what chance scores, with room for its noise.
_CHANCE_CEILINGS = {
    "gender": 0.56,
    "age": 0.41,
    "region": 0.33,
    "interests": 0.05,
    "hashtag": 0.06,
    "hashtag-completion": 0.05,
    "user-hashtag": 0.08,
    "topic-rec": 0.55,
}
_TOO_GOOD = 0.95
_BATCH_ROUNDING = 1e-5
_LATE = 2e9


class MethodContract:
    task: ClassVar[str]
    method: ClassVar[MethodLike]
    settings: ClassVar[Options] = {}
    is_chance: ClassVar[bool] = False
    """Set this for a baseline that is not meant to beat chance."""

    def test_scores_are_finite_and_of_the_right_shape(self) -> None:
        fit = self._shared_fit()
        fit.scores(fit.queries)

    def test_the_same_seed_gives_the_same_result(self) -> None:
        first = self._shared_fit()
        # A method that draws from the global generator must not pass by luck.
        np.random.random()
        second = _Fit(first.plan, load("demo"))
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
        fit, family = self._shared_fit(), registry.find_task(self.task).family
        if family == "attributes":
            labelled = load("demo").tables["users"].head(60).drop(columns="name", errors="ignore")
            fit = _Fit(fit.plan, _with_rows(users=labelled.assign(user_id="new" + labelled["user_id"])))
            queries = np.array([user for user in fit.queries if not fit.problem.network.texts[user]])
        elif family == "topics":
            shown = pd.DataFrame({"user_id": ["new"], "item_id": "new", "clicked": 0, "time": _LATE})
            fit = _Fit(fit.plan, _with_rows(impressions=shown))
            queries = fit.queries.take(np.flatnonzero(fit.queries.time == _LATE))
        else:
            nobody, text, blank = (
                np.array([-1, -1]),
                np.array(["", "zzzz qqqq"], object),
                np.full(2, "", object),
            )
            unknown = {
                "user": nobody,
                "item": nobody,
                "image": blank,
                "video": blank,
                "time": np.full(2, np.nan),
            }
            queries = replace(fit.queries.take(np.arange(2)), text=text, given=none_given(2), **unknown)
        assert len(fit.scores(queries)) > 0

    def test_on_demo_it_lands_between_chance_and_perfect(self) -> None:
        fit = self._shared_fit()
        with fit.plan.training() as trainer:
            score = fit.experiment.main_score(trainer)
        metric, ceiling = fit.experiment.kept_metrics[0], _CHANCE_CEILINGS[self.task]
        assert (score < ceiling) == self.is_chance, f"{metric} is {score:.3f}, and chance reaches {ceiling}"
        assert score < _TOO_GOOD, f"{metric} is {score:.3f}, which demo's noise allows only through a leak"

    @classmethod
    def _shared_fit(cls) -> "_Fit":
        """One fit serves a class's tests. Only the latest is kept, since a fit may be large."""
        if cls not in _latest:
            _latest.clear()
            _latest[cls] = _Fit(Plan.make(cls.task, cls.method, cls.settings, {}, 0), load("demo"))
        return _latest[cls]


class _Fit:
    """A method, fitted on the first fold."""

    def __init__(self, plan: Plan, corpus: Corpus) -> None:
        self.plan = plan
        self.experiment: Any = Setup(plan.task_name, load_dataset(corpus), {}).prepare()
        own: Any = self.experiment
        fold: Any = own.folds[0] if hasattr(own, "folds") else (own.problem, own.queries)
        self.problem, self.queries = fold

    @cached_property
    def method(self) -> Any:
        with self.plan.training() as trainer:
            return trainer.fit(self.problem)

    def scores(self, queries: Any) -> Any:
        """Checked as the evaluator checks them."""
        method = self.method
        with self.plan.training() as trainer:
            match registry.find_task(self.plan.task_name).family:
                case "attributes":
                    return trainer.probabilities(method, queries, len(self.problem.classes))
                case "interests":
                    return trainer.probabilities(method, queries, len(method.top_words(10)))
                case "hashtags":
                    return trainer.scores(method, queries, len(self.problem.tags))
            return trainer.probabilities(method, queries)


_latest: dict[type, _Fit] = {}


def _take(queries: Any, rows: Any) -> Any:
    return queries[rows] if isinstance(queries, np.ndarray) else queries.take(rows)


def _with_rows(**added: pd.DataFrame) -> Corpus:
    demo = load("demo")
    tables = demo.tables | {name: pd.concat([demo.tables[name], rows]) for name, rows in added.items()}
    return Corpus(name="demo", media=demo.media, origins=None, **tables)
