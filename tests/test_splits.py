import numpy as np
import pandas as pd
import pytest

import socialbench
from helpers import prepare, small_tables, with_tables
from socialbench import Corpus, InputError
from socialbench.corpus.labels import attribute_labels
from socialbench.problems.splits import Holdout


def scored(experiment):
    return set(zip(*experiment.rows.ids.values(), strict=True))


def test_attribute_folds_are_stratified_and_score_every_labelled_user_once(demo):
    users = demo.tables["users"]
    users.loc[users.index[:50], "region"] = ""
    experiment = prepare("region", with_tables(demo, users=users))
    assert sorted(experiment.rows.ids["user_id"]) == sorted(users.user_id[50:])
    assert len(experiment.folds[0][0].network) == 600
    assert np.ptp([np.bincount(problem.labels) for problem, _ in experiment.folds], axis=0).max() <= 1
    assert not any(set(problem.train) & set(queries) for problem, queries in experiment.folds)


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


def test_a_split_column_is_obeyed():
    tables = small_tables()
    tables["users"].loc[10:15, "split"] = "valid"
    test, valid = (prepare("gender", Corpus(**tables), evaluate=part) for part in ("test", "valid"))
    assert scored(test) == {(user,) for user in tables["users"].user_id[:10]}
    assert scored(valid) == {(user,) for user in tables["users"].user_id[10:16]}
    assert (test.counts["train"], valid.counts["train"]) == (30, 24)
    (inner,) = test.folds[0][0].inner_splits()
    assert inner.queries.tolist() == valid.folds[0][1].tolist()
    assert len(inner.problem.inner_splits()) == 5


def test_evaluating_attributes_on_valid_uses_training_users_only():
    tables = small_tables()
    valid = prepare("gender", Corpus(**tables), evaluate="valid")
    assert scored(valid) == {(user,) for user in tables["users"].user_id[10:]}
    assert valid.counts["train"] == 24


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
    ("column", "values", "classes"),
    [
        ("birth_year", [1979, 1980, 1989, 1990, None], ["to 1979", "1980s", "1980s", "from 1990", ""]),
        ("age", [29, 29.5, 30, None], ["under 30", "under 30", "30 or over", ""]),
        ("age", ["18-24", "25-64", "65", "NA"], ["18-24", "25-64", "65", ""]),
    ],
)
def test_age_classes(column, values, classes):
    corpus = Corpus(users=pd.DataFrame({"user_id": range(len(values)), column: values}))
    assert attribute_labels(corpus, "age").tolist() == classes


@pytest.mark.parametrize(
    ("task", "tables", "message"),
    [
        ("age", {"users": {"user_id": [1, 2, 3], "age": [21, 45, "unknown"]}}, "row 3: age 'unknown'"),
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


def weibo_users():
    rows = [
        ("firm", "某某公司", 1990, "北京"),
        ("fans", "某某粉絲團", 1990, "廣東省 廣州"),
        ("old", "", 1949, "西南"),
        ("young", "", 2011, "新疆"),
        ("quiet", "", None, "上海"),
        ("abroad", "", 1950, "海外"),
        *((f"u{number}", "", 2010, ("黑龙江", "华中")[number % 2]) for number in range(10)),
    ]
    users = pd.DataFrame(rows, columns=["user_id", "name", "birth_year", "region"])
    return Corpus(users=users, posts=pd.DataFrame({"user_id": [*users.user_id, *users.user_id.drop(4)]}))


@pytest.mark.parametrize(
    ("protocol", "left_out"),
    [
        ({}, set()),
        ({"drop_organisations": True}, {"firm", "fans"}),
        ({"min_posts": 2}, {"quiet"}),
        ({"born_from": 1950, "born_until": 2010}, {"old", "young"}),
        ({"regions": "three"}, {"abroad"}),
    ],
)
def test_cleaning_leaves_users_unscored_and_in_the_network(protocol, left_out):
    corpus = weibo_users()
    experiment = prepare("region", corpus, **protocol)
    assert set(corpus.column("users", "user_id")) - set(experiment.rows.ids["user_id"]) == left_out
    assert len(experiment.folds[0][0].network) == 16


def test_the_three_region_map():
    experiment = prepare("region", weibo_users(), regions="three")
    found = dict(
        zip(experiment.rows.ids["user_id"], np.array(experiment.classes)[experiment.truth], strict=True)
    )
    assert [found[user] for user in ("firm", "u0", "fans", "u1", "old", "young")] == ["north"] * 2 + [
        "south"
    ] * 2 + ["west"] * 2


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ({"regions": "three"}, "row 1: regions=three needs a Chinese province"),
        ({"born_from": 1950}, "needs birth_year"),
    ],
)
def test_a_cleaning_option_that_cannot_apply_is_refused(protocol, message):
    with pytest.raises(InputError, match=message):
        prepare(
            "region",
            Corpus(users=pd.DataFrame({"user_id": range(4), "region": ["peru", "chile"] * 2})),
            **protocol,
        )
