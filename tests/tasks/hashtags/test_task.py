"""`hashtag-completion` and `user-hashtag`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, DoesNotFitError
from socialbench.problems.hashtags import given_tags
from support.corpora import liked_posts, with_tables
from support.harness import predictions_of, prepare


def test_half_of_a_posts_tags_are_given_whatever_their_order_and_never_recommended(demo):
    experiment = prepare("hashtag-completion", demo)
    tags, queries = np.array(experiment.problem.tags), experiment.queries
    written = dict(zip(demo.column("posts", "post_id"), demo.post_tags(), strict=True))
    found = predictions_of(socialbench.run("hashtag-completion", "popular"))
    firsts = 0
    for post, given, shown, truth in zip(
        found["post_id"], queries.given, found["tags"], experiment.truth, strict=True
    ):
        assert len(given) == len(written[post]) // 2 > 0
        assert {*tags[list(given)], *tags[truth.indices]} == set(written[post])
        assert not set(tags[list(given)]) & set(shown)
        firsts += written[post][0] in tags[list(given)]
    assert 0.35 < firsts / len(found) < 0.6
    turned = with_tables(
        demo, posts=demo.tables["posts"].assign(tags=[tags[::-1] for tags in demo.post_tags()])
    )
    assert prepare("hashtag-completion", turned).queries.given.tolist() == queries.given.tolist()
    (inner,) = experiment.problem.inner_splits()
    halves = given_tags(inner.queries, len(tags))
    assert (halves + inner.answers != experiment.problem.train_tags[inner.held_out]).nnz == 0
    assert inner.problem.train.time.max() < inner.queries.time.min()


def test_likes_are_those_of_the_training_posts_with_the_recommended_tags():
    rows = [("u", "a|b|c", 10, "train"), ("u", "a|b|d|e|f", 40, "train"), ("u", "a|b", 1e6, "test")]
    record = socialbench.run("hashtag-completion", "popular", liked_posts(*rows))
    assert record.metrics["likes@5"] == pytest.approx((25 + 10 + 40 * 3) / 5)
    few = socialbench.run("hashtag-completion", "popular", liked_posts(rows[0], rows[2]))
    assert len(predictions_of(few)["tags"][0]) == 2


def test_a_user_is_asked_once_for_all_their_later_tags_and_given_no_post():
    rows = [("a", "x", 1), ("b", "y", 2), ("a", "x|z", 3), ("a", "z", 8), ("a", "new|x", 9), ("c", "y", 9)]
    corpus = Corpus(posts=pd.DataFrame(rows, columns=["user_id", "tags", "time"]).assign(text="words"))
    experiment = prepare("user-hashtag", corpus, test_share=0.5)
    assert dict(zip(experiment.rows.ids["user_id"], experiment.truth.sum(axis=1), strict=True)) == {
        "a": 3,
        "c": 1,
    }
    assert (experiment.queries.text == "").all()
    assert np.isnan(experiment.queries.time).all()
    with pytest.raises(DoesNotFitError, match="needs text, which user-hashtag never gives"):
        socialbench.run("user-hashtag", "knn", corpus)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "method"), [("hashtag-completion", "tag-cooccurrence"), ("user-hashtag", "user-popular")]
)
def test_they_go_through_files_tuning_and_audits(task, method):
    record = socialbench.run(task, method)
    socialbench.split(task, "demo", "split")
    answers = socialbench.predict(task, method, "split")
    answers.to_parquet(Path("answers.parquet"))
    assert socialbench.score(task, "answers.parquet", "demo", name="x").score == record.score
    assert socialbench.audit(task).control.score < record.score
    assert len(socialbench.run(task, "bll", tune=2).trials) == 2
