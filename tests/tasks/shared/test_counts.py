"""Rows with no input are marked, and rows that are left out are counted."""

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus
from support.files import save_folder
from support.harness import predictions_of, prepare


@pytest.fixture
def export():
    """Users 0 to 29 have no post, of whom 0 to 9 follow somebody. Every fifth has no label."""
    users = pd.DataFrame({"user_id": range(70), "gender": ["", "f", "m", "f", "m"] * 14})
    posts = pd.DataFrame({"user_id": [29, *range(30, 70)], "text": [" ", *["tea time", "a walk"] * 20]})
    return {"users": users, "posts": posts, "follows": pd.DataFrame({"user_id": range(10), "follows_id": 69})}


@pytest.mark.parametrize(
    ("method", "empty"),
    [("tfidf-svm", range(30)), ("neighbours", range(10, 69)), ("majority", range(10, 30))],
)
def test_users_without_what_the_method_reads_are_marked(export, method, empty):
    record = socialbench.run("gender", method, Corpus(**export))
    both = pd.concat([predictions_of(record), socialbench.predict("gender", method, Corpus(**export))])
    assert sorted(both.user_id[both.no_input].astype(int)) == list(empty)
    assert record.counts["no_input"] == len([user for user in empty if user % 5])


def test_the_commands_say_so(bench, export):
    folder = save_folder("export", export)
    said = bench("run", "gender", "tfidf-svm", "--dataset", folder).out
    assert "marked no_input in the predictions: 24." in said
    assert "no label: 14." in said
    assert (
        "6 of 14 rows"
        in bench("predict", "gender", "tfidf-svm", "--dataset", folder, "--output", "p.csv").err
    )
    assert pd.read_csv("p.csv").no_input.sum() == 6


@pytest.fixture
def posts():
    rows = [("old", "tea time", "a|b", "x", "train"), ("old", "tea walk", "b|c", "y", "train")] * 10
    rows += [("old", "", "a", "x", "test"), ("new", "tea", "a|b", "y", "test"), ("", "", "a|c", "y", "test")]
    rows += [("old", "", "", "", ""), ("new", "tea", "", "", "")]
    return Corpus(posts=pd.DataFrame(rows, columns=["user_id", "text", "tags", "category", "split"]))


@pytest.mark.parametrize(
    ("task", "method", "empty"),
    [
        ("hashtag", "knn", [21, 23, 24]),
        ("hashtag", "user-popular", [22, 23, 25]),
        ("hashtag", "popular", [23]),
        ("interests", "vsm", [21, 23, 24]),
    ],
)
def test_posts_without_what_the_method_reads_are_marked(posts, task, method, empty):
    asked = socialbench.predict(task, method, Corpus(posts=posts.tables["posts"].query("split != 'test'")))
    scored = predictions_of(socialbench.run(task, method, posts))
    marked = [*scored.post_id[scored.no_input], *(f"row {n}" for n in np.array([24, 25])[asked.no_input])]
    assert sorted(marked) == [f"row {number}" for number in empty]


def test_candidates_of_a_user_without_history_are_marked():
    shown = pd.DataFrame(
        {"user_id": ["old"] * 10 + ["old", "new"] * 2, "item_id": range(14), "time": range(14)}
    )
    corpus = Corpus(impressions=shown.assign(clicked=[1, 0] * 6 + [None] * 2))
    record = socialbench.run("topic-rec", "popular", corpus)
    for table in (predictions_of(record), socialbench.predict("topic-rec", "popular", corpus)):
        assert table.no_input.tolist() == (table.user_id == "new").tolist() == [False, True]
    assert record.counts["left_out_unlabelled"] == 2


def left_out(task, corpus, **protocol):
    counts = prepare(task, corpus, **protocol).counts
    return {name.removeprefix("left_out_"): count for name, count in counts.items() if "left_out" in name}


def test_every_cause_of_leaving_a_row_out_is_counted(export, posts, demo):
    assert left_out("gender", Corpus(**export), min_posts=1) == {"unlabelled": 14, "filtered": 23}
    assert left_out("hashtag", posts) == {"unlabelled": 2}
    assert left_out("hashtag-completion", posts) == {"unlabelled": 2, "one_tag": 1}
    assert left_out("user-hashtag", posts) == {"unlabelled": 2, "no_user": 1}
    assert left_out("interests", posts, min_words=1) == {"filtered": 3}
    counts = prepare("topic-rec", demo, min_history=10).counts
    assert 0 < counts["left_out_filtered"] == demo.rows("impressions") - counts["train"] - counts["test"]
