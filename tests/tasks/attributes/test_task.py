import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus, InputError
from socialbench.data.corpus.labels import attribute_labels
from support.corpora import small_tables, with_tables
from support.harness import prepare, scored


def test_attribute_folds_are_stratified_and_score_every_labelled_user_once(demo):
    users = demo.tables["users"]
    users.loc[users.index[:50], "region"] = ""
    experiment = prepare("region", with_tables(demo, users=users))
    assert sorted(experiment.rows.ids["user_id"]) == sorted(users.user_id[50:])
    assert len(experiment.folds[0][0].network) == 600
    assert np.ptp([np.bincount(problem.labels) for problem, _ in experiment.folds], axis=0).max() <= 1
    assert not any(set(problem.train) & set(queries) for problem, queries in experiment.folds)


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


def weibo_users():
    rows = [
        ("firm", "某某公司", 1990, "黑龙江 大庆"),
        ("fans", "某某粉絲團", 1990, "廣東省 廣州"),
        ("old", "", 1949, "新疆"),
        ("young", "", 2011, "新疆"),
        ("quiet", "", None, "华中"),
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
