"""Each fault is planted, and must be counted exactly."""

import json

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus
from support.corpora import with_tables
from support.harness import TASK_OF_FAMILY


def counts(task, corpus, **options):
    found = {}
    for finding in socialbench.audit(task, corpus, **options).findings:
        found.setdefault(finding.check, []).append((finding.count, finding.total))
    return found


def test_faults_among_users():
    users = pd.DataFrame(
        {"user_id": [*"abcdwxyz"], "gender": ["女", "male"] * 4, "split": ["train"] * 4 + ["test"] * 4}
    )
    first, second = "one two three four five", "six seven eight nine ten"
    texts = [
        first,
        second,
        "four",
        "five",
        first.upper(),
        "a male here",
        f"RT @b: {second}",
        "我是女生 female",
    ]
    posts = pd.DataFrame({"user_id": [*"abcdwxyy"], "text": texts, "image": ["p", *[""] * 4, "q", "", ""]})
    posts.loc[4, "image"] = "q"
    assert counts("gender", Corpus(users=users, posts=posts, media={"p": b"same", "q": b"same"})) == {
        "users": [(2, 4)], "texts": [(2, 4)], "images": [(2, 2)], "order": [(0, 0)],
        "answers": [(2, 4), (0, 4)], "no input": [(1, 4)],
    }  # fmt: skip


def test_faults_among_posts():
    posts = pd.DataFrame(
        [
            ("a", "rain on the way home #wet", 1, "train"), ("b", "sun #dry", 9, "train"),
            ("b", "cats #cat", 2, "train"), ("a", "Rain on the way home! #dry", 5, "test"),
            ("c", "my cat #cat", 6, "test"), ("c", "cats #cat", 6, "test"),
            ("d", "#wet", 7, "test"),
        ],
        columns=["user_id", "text", "time", "split"],
    )  # fmt: skip
    assert counts("hashtag", Corpus(posts=posts)) == {
        "users": [(1, 3)], "texts": [(1, 3)], "images": [(0, 0)], "order": [(1, 3)],
        "answers": [(1, 3)], "no input": [(1, 4)],
    }  # fmt: skip


def test_a_random_split_of_timed_clicks_trains_on_the_future(demo):
    assert counts("topic-rec", demo)["order"] == [(0, 12_000)]
    assert counts("topic-rec", demo, protocol={"holdout": "random"})["order"][0][0] > 11_000


def test_categories_that_stand_in_the_text(demo):
    posts = demo.tables["posts"]
    told = with_tables(demo, posts=posts.assign(text=posts["text"] + " " + posts["category"]))
    (found, total), _ = counts("interests", told)["answers"]
    assert found == total > counts("interests", demo)["answers"][0][0] * 5


@pytest.mark.slow
@pytest.mark.parametrize("task", TASK_OF_FAMILY.values())
def test_the_control_scores_what_chance_does(bench, task):
    control = json.loads(bench("audit", task, "--json").out)["control"]
    assert control["score"] == pytest.approx(control["chance"], abs=0.05)
    assert socialbench.run(task, control["method"]).score > control["interval"][1]
    assert "Shuffled-label control" in bench("audit", task).out


def test_the_control_exposes_a_method_that_needs_no_training_labels(demo):
    class Peeking(socialbench.AttributeMethod):
        def fit(self, problem):
            self.is_male = np.array([name == "male" for name in problem.network.names])

        def score(self, queries):
            return np.eye(2)[self.is_male[queries].astype(int)]

    users = demo.tables["users"]
    control = socialbench.audit(
        "gender", with_tables(demo, users=users.assign(name=users["gender"])), method=Peeking
    ).control
    assert control.score == 1
    assert control.chance < 0.56
