import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError
from socialbench.problems.splits import Holdout
from support.corpora import with_tables
from support.harness import prepare, scored


def test_the_split_follows_the_protocol_and_never_the_method_or_its_seed():
    def split(method, **options):
        return socialbench.run(
            "hashtag", method, protocol={"holdout": "random", **options.pop("protocol", {})}, **options
        ).digests.split

    assert split("popular") == split("user-popular", seed=7) != split("popular", protocol={"split_seed": 1})


@pytest.mark.parametrize("task", ["hashtag", "topic-rec"])
def test_one_time_cut_divides_the_test_and_the_inner_split(task, demo):
    experiment = prepare(task, demo)
    (inner,) = experiment.problem.inner_splits()
    assert experiment.problem.train.time.max() < experiment.queries.time.min()
    assert inner.problem.train.time.max() < inner.queries.time.min()
    assert len(experiment.queries) / len(experiment.problem.train) == pytest.approx(1 / 4, abs=0.01)


@pytest.mark.parametrize("task", ["interests", "hashtag", "topic-rec"])
def test_evaluating_on_valid_scores_the_inner_split_and_leaves_the_test_alone(task, demo):
    test, valid = prepare(task, demo), prepare(task, demo, evaluate="valid")
    (inner,) = test.problem.inner_splits()
    assert not scored(test) & scored(valid)
    assert set(valid.trained_on[0]) < set(test.trained_on[0])
    assert valid.queries.time.tolist() == inner.queries.time.tolist()


def test_holdout_rules():
    time, user = np.array([1.0, 2, 3, 3, 3, 0]), np.array([0, 1, 0, 1, 2, -1])
    assert Holdout("time", 0.2, 0).select(time, user).tolist() == [0, 0, 1, 1, 1, 0]
    assert Holdout("latest-per-user", 0.2, 0).select(time, user).tolist() == [0, 0, 1, 1, 0, 0]
    assert Holdout("random", 0.5, 0).select(time, user).sum() == 3
    assert not Holdout("time", 0.2, 0).select(np.ones(6), user).any()


def test_users_are_resampled_where_there_are_any(demo):
    with_users = prepare("interests", demo)
    without = prepare("interests", with_tables(demo, posts=demo.tables["posts"].drop(columns="user_id")))
    assert with_users.counts["units"] == len(set(with_users.queries.user)) < 600
    assert without.counts["units"] == without.counts["test"] == 1200


@pytest.mark.parametrize(
    ("task", "tables", "message"),
    [
        ("gender", {"users": {"user_id": [1, 2], "gender": "f"}}, "gender has only one class"),
        (
            "gender",
            {"users": {"user_id": [1, 2], "gender": ["f", "m"], "split": ["train", ""]}},
            "row 2: split is empty",
        ),
        (
            "gender",
            {"users": {"user_id": [1, 2], "gender": ["f", "m"], "split": "train"}},
            "no labelled row .* as test",
        ),
        ("region", {"users": {"user_id": [1]}}, "has a label for region"),
        ("interests", {"users": {"user_id": ["a"]}}, "has no posts"),
        ("hashtag", {"posts": {"text": ["a"]}}, "has tags"),
        ("hashtag", {"posts": {"text": ["#a", "#b"], "time": [1, None]}}, "row 2: time is empty"),
        ("hashtag", {"posts": {"text": ["#a", "#b"], "time": 1}}, "holdout=random"),
        ("topic-rec", {"posts": {"text": ["a"]}}, "no impressions"),
        ("topic-rec", {"impressions": {"user_id": 1, "item_id": range(9), "clicked": 1}}, "only one class"),
    ],
)
def test_data_that_cannot_be_split_is_refused_with_its_cause(task, tables, message):
    with pytest.raises(InputError, match=message):
        prepare(task, Corpus(**{name: pd.DataFrame(columns) for name, columns in tables.items()}))
