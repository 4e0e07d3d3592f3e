import csv
import json
from typing import Annotated

import numpy as np
import pytest

import socialbench
from socialbench import Search, registry
from socialbench.running.tuning import search_ranges
from support.corpora import with_tables
from support.harness import TASK_OF_FAMILY, predictions_of


class Dial(socialbench.HashtagMethod):
    """Best near 3, and broken above 9."""

    class Options(socialbench.Settings):
        dial: Annotated[float, Search(0, 10)] = 8.0
        size: Annotated[int, Search(1, 100, log=True)] = 5

    settings: Options

    def fit(self, problem):
        noise = np.random.RandomState(0).normal(size=len(problem.tags)) * (self.settings.dial - 3)
        self.uses = np.log1p(problem.train_tags.sum(axis=0)) + (np.nan if self.settings.dial > 9 else noise)

    def score(self, queries):
        return np.tile(self.uses, (len(queries), 1))


def test_it_finds_the_good_setting_and_keeps_every_trial():
    record = socialbench.run("hashtag", Dial, tune=30)
    assert (record.budget, len(record.trials), record.trials[0].settings) == (30, 30, {})
    (chosen,) = [trial for trial in record.trials if trial.chosen]
    assert chosen.score == max(trial.score or 0 for trial in record.trials)
    assert abs(chosen.settings["dial"] - 3) < 1.5
    assert [trial.score is None for trial in record.trials] == [
        trial.settings.get("dial", 0) > 9 for trial in record.trials
    ]
    assert any(trial.error for trial in record.trials)
    assert record.metrics == socialbench.run("hashtag", Dial, settings=chosen.settings).metrics
    assert record.score > socialbench.run("hashtag", Dial).score


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "method"), [("interests", "vsm"), ("hashtag", "bll"), ("topic-rec", "popular")]
)
def test_a_trials_score_is_that_of_a_run_on_validation_data(task, method):
    last = socialbench.run(task, method, tune=3).trials[-1]
    valid = socialbench.run(task, method, settings=last.settings, protocol={"evaluate": "valid"})
    assert last.score == pytest.approx(valid.score, abs=0.02)


@pytest.mark.slow
def test_each_fold_is_tuned_without_its_own_test_labels(demo):
    record = socialbench.run("region", "label-propagation", tune=4)
    assert [trial.fold for trial in record.trials] == sorted([*range(5)] * 4)
    assert len({trial.score for trial in record.trials if not trial.settings}) == 5
    users = demo.tables["users"].assign(split=["train"] * 450 + ["test"] * 150)
    changed = users.assign(region=[*users["region"][:450], *users["region"][450:][::-1]])
    first, second = (
        socialbench.run("region", "label-propagation", with_tables(demo, users=table), tune=6)
        for table in (users, changed)
    )
    assert [(trial.settings, trial.score) for trial in first.trials] == [
        (trial.settings, trial.score) for trial in second.trials
    ]
    assert predictions_of(first).equals(predictions_of(second))
    assert first.score != second.score


def test_a_given_setting_is_not_tuned_even_at_its_default():
    held = socialbench.run("hashtag", Dial, settings={"dial": 8}, tune=3)
    assert all("dial" not in trial.settings for trial in held.trials)
    assert held.predictions != socialbench.run("hashtag", Dial, tune=3).predictions


@pytest.mark.slow
def test_the_leaderboard_shows_the_budget_and_keeps_budgets_apart(bench):
    for method, trials in (("bll", 0), ("bll", 3), ("popular", 3)):
        assert json.loads(bench("run", "hashtag", method, "--tune", trials, "--json").out)["budget"] == trials
    assert "Reused" in (again := bench("run", "hashtag", "bll", "--tune", 3).out)
    assert "3 trials" in again
    rows = csv.DictReader(bench("leaderboard", "--format", "csv").out.splitlines())
    assert sorted((row["method"], row["budget"]) for row in rows) == [
        ("bll", "0"),
        ("bll", "3"),
        ("popular", "3"),
    ]
    for style in ("table", "md", "latex", "html"):
        assert "bll tune=3" in bench("leaderboard", "--format", style).out
    assert socialbench.compare("hashtag", "bll tune=3", "bll").methods == ("bll tune=3", "bll")
    assert bench("run", "hashtag", "bll", "--tune", -1).code == 2


def test_steps_of_a_setting_are_kept_to():
    trials = socialbench.run("hashtag", "pitf", settings={"epochs": 1}, tune=5).trials
    assert [trial.error for trial in trials] == [""] * 5
    assert len({trial.settings.get("factors") for trial in trials}) > 2


@pytest.mark.parametrize("family", TASK_OF_FAMILY)
def test_every_declared_range_is_searched_and_allowed_at_both_ends(family):
    for entry in registry.methods(family):
        declared = registry.load_method(entry).settings_type()
        ranges = search_ranges(declared(), fixed=())
        assert set(ranges) == set(filter(declared.search_range, declared.model_fields))
        for end in ("low", "high"):
            declared.parse({name: getattr(search, end) for name, search in ranges.items()}, entry.name)


@pytest.mark.slow
def test_a_tuned_run_is_charged_for_the_embedding_that_a_trial_left_in_the_cache(monkeypatch):
    monkeypatch.setenv("SOCIALBENCH_CACHE", "cache")
    assert (
        socialbench.run(
            "region", "deepwalk", settings={"c": 1, "prior": 0, "walks": 1}, tune=1
        ).reused_seconds
        > 0
    )


def test_a_range_that_can_not_be_searched_is_refused():
    with pytest.raises(ValueError, match="above zero on a log scale"):
        Search(0, 1, log=True)
