from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus


@pytest.mark.parametrize("true_tag", "abcd")
def test_a_tie_favours_no_tag_by_its_name(true_tag):
    posts = pd.DataFrame({"tags": [*"abcd", *true_tag * 1000], "split": ["train"] * 4 + ["test"] * 1000})
    record = socialbench.run("hashtag", "popular", Corpus(posts=posts))
    assert record.metrics["mrr@10"] == pytest.approx((1 + 1 / 2 + 1 / 3 + 1 / 4) / 4, abs=0.03)


def test_results_count_unseen_users_and_items_and_part_own_tags_from_new_ones(bench):
    rows = [("u", "x", "a", "train")] * 2 + [("v", "x", "b", "train")]
    rows += [("u", "new", "a|b|unseen", "test"), ("new", "x", "a", "test"), ("", "x", "unseen", "test")]
    Path("mine").mkdir()
    pd.DataFrame(rows, columns=["user_id", "item_id", "tags", "split"]).to_csv("mine/posts.csv", index=False)
    assert (
        "user is missing or not in training: 2."
        in bench("run", "hashtag", "popular", "--dataset", "mine").out
    )
    (record,) = socialbench.load_records()
    assert (record.counts["unseen_user"], record.counts["unseen_item"]) == (2, 1)
    assert (record.metrics["own_tag_recall"], record.metrics["new_tag_recall"]) == (1, (1 / 2 + 1 + 0) / 3)


def test_a_method_is_never_asked_for_all_scores_at_once():
    asked = []

    class Spy(socialbench.HashtagMethod):
        def fit(self, problem):
            self.tags = len(problem.tags)

        def score(self, queries):
            asked.append(len(queries) * self.tags)
            return np.zeros((len(queries), self.tags))

    socialbench.run("hashtag", Spy, Corpus(posts=pd.DataFrame({"tags": [f"t{n}" for n in range(8000)]})))
    assert max(asked) <= 4_000_000 < sum(asked)
