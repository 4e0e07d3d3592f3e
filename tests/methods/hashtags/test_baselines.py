"""The hashtag methods that need no torch, against worked examples and other libraries."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import socialbench
from socialbench import Corpus
from socialbench.methods.hashtags import folkrank
from socialbench.methods.parts.kernels.svm import INTERCEPT_FEATURE
from socialbench.methods.parts.tfidf import tfidf_vectoriser
from support.corpora import DAY, one_users_posts
from support.harness import entry_named, predictions_of, prepare, runner_for


def bll_scores(*uses):
    experiment = one_users_posts(*uses)
    scores = np.asarray(fitted("bll", experiment.problem).score(experiment.queries))
    return dict(zip(experiment.problem.tags, scores[0], strict=True))


def test_bll_gives_an_untimed_post_the_median_age():
    scores = bll_scores(("a", 1), ("b", 85), ("c", 97), ("untimed", None), ("a", 100))
    weights = {"a": 1 / 10, "b": 1 / 4, "c": 1 / 2, "untimed": 1 / 4}
    assert scores == pytest.approx({tag: weight / 1.1 / 2 for tag, weight in weights.items()}, abs=1e-6)


@pytest.mark.parametrize("asked", [None, DAY])
def test_bll_counts_the_tags_of_a_user_without_times(asked):
    rows = [("u", "mine", None)] * 2 + [("v", "common", DAY)] * 5 + [("u", "mine", asked)]
    posts = pd.DataFrame(rows, columns=["user_id", "tags", "time"]).assign(split=["train"] * 7 + ["test"])
    record = socialbench.run("hashtag", "bll", Corpus(posts=posts), protocol={"holdout": "random"})
    assert record.metrics["recall@1"] == 1


def test_bll_does_not_take_an_untimed_query_for_the_very_second_of_the_last_post():
    scores = bll_scores(*[("usual", day * DAY) for day in range(1, 10)], ("once", 10 * DAY), ("usual", None))
    assert scores["usual"] > scores["once"]


def fitted(name, problem, **settings):
    return runner_for(entry_named("hashtag", name), **settings).fit(problem)


def corpus_of(rows, columns):
    """The last row is the test."""
    return Corpus(
        posts=pd.DataFrame(rows, columns=columns).assign(split=["train"] * (len(rows) - 1) + ["test"])
    )


@pytest.fixture(scope="module")
def experiment(demo):
    return prepare("hashtag", demo)


def test_bll_sums_uses_by_a_power_of_their_age():
    rows = [
        ("u", "x", "old", 1),
        ("u", "x", "old", 1),
        ("u", "y", "new", 97),
        ("v", "z", "item", 5),
        ("u", "z", "new", 100),
    ]
    record = socialbench.run("hashtag", "bll", corpus_of(rows, ["user_id", "item_id", "tags", "time"]))
    (row,) = predictions_of(record).itertuples()
    old, new = 2 / 10, 1 / 2
    assert list(row.tags) == ["item", "new", "old"]
    assert list(row.scores) == pytest.approx([1 / 2, new / (old + new) / 2, old / (old + new) / 2], abs=1e-6)


@pytest.mark.parametrize("differential", [True, False])
@pytest.mark.parametrize("most_gains", [0, 10**9])
def test_folkrank_is_networkx_pagerank(experiment, monkeypatch, differential, most_gains):
    monkeypatch.setattr(folkrank, "_MOST_GAINS", most_gains)
    problem, query = experiment.problem, experiment.queries.take(np.array([5]))
    graph = nx.MultiGraph()
    for post, tag in zip(*problem.train_tags.nonzero(), strict=True):
        nx.add_cycle(
            graph, [("user", problem.train.user[post]), ("item", problem.train.item[post]), ("tag", tag)]
        )
    sizes = pd.Series([kind for kind, _ in graph]).value_counts()
    uniform = {node: 1 / sizes[node[0]] for node in graph}
    asked = {("user", query.user[0]), ("item", query.item[0])}
    preferred = {
        node: share if node[0] == "tag" else (share + (node in asked)) / 2 for node, share in uniform.items()
    }
    without, found = (nx.pagerank(graph, 0.7, each, tol=1e-12) for each in (uniform, preferred))
    expected = [
        3 * (found["tag", tag] - differential * without["tag", tag]) for tag in range(len(problem.tags))
    ]
    method = fitted("folkrank", problem, steps=60, differential=differential)
    assert (method._gains is not None) == bool(most_gains)
    assert method.score(query)[0] == pytest.approx(expected, abs=1e-6)


def test_naive_bayes_and_svm_equal_scikit_learn(experiment, monkeypatch):
    monkeypatch.setattr("socialbench.methods.hashtags.svm._LEAST_WEIGHT", 0)
    monkeypatch.setattr("socialbench.methods.parts.kernels.svm._TOLERANCE", 1e-4)
    problem, queries = experiment.problem, experiment.queries.take(np.arange(50))
    words, (posts, tags) = tfidf_vectoriser(problem.train.text), problem.train_tags.nonzero()
    train, asked = words.transform(problem.train.text), words.transform(queries.text)
    bayes = MultinomialNB(alpha=0.05).fit(train[posts], tags).predict_joint_log_proba(asked)
    found = fitted("naive-bayes", problem, smoothing=0.05).score(queries)
    assert found - np.log(len(tags)) == pytest.approx(bayes, abs=1e-3)
    common = problem.train_tags.sum(axis=0).argmax()
    mean, labels = train.toarray().mean(axis=0), problem.train_tags.toarray()[:, common]
    peer = LinearSVC(C=0.5, intercept_scaling=INTERCEPT_FEATURE, tol=1e-6).fit(train.toarray() - mean, labels)
    expected = peer.decision_function(asked.toarray() - mean)
    assert fitted("svm", problem, c=0.5).score(queries)[:, common] == pytest.approx(expected, abs=1e-3)


def test_knn_weighs_each_neighbours_tags_by_its_cosine():
    rows = [
        ("cat dog", "same"),
        ("cat fox", "near"),
        ("dog owl hen", "far"),
        ("bee", "none"),
        ("dog cat", "same"),
    ]
    experiment = prepare("hashtag", corpus_of(rows, ["text", "tags"]))
    words = tfidf_vectoriser(experiment.problem.train.text)
    cosine = (words.transform(["cat fox"]) @ words.transform(["dog cat"]).T)[0, 0]
    scores = np.asarray(fitted("knn", experiment.problem, neighbours=2, power=2).score(experiment.queries))[0]
    assert dict(zip(experiment.problem.tags, scores, strict=True)) == pytest.approx(
        {"same": 1, "near": cosine**2, "far": 0, "none": 0}, abs=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["knn", "svm"])
@pytest.mark.parametrize("vectors", ["encoder", "words.txt"])
def test_pretrained_vectors_link_words_that_never_meet(name, vectors):
    Path("words.txt").write_text("4 2\nkitten 1 0\ncat 1 0.1\nloan 0 1\nbank 0.1 1\n")
    rows = (
        [("the kitten", "pets")] * 3
        + [("the loan", "money")] * 5
        + [("cat bank", "money"), ("the cat", "pets")]
    )
    plain, pretrained = (
        socialbench.run(
            "hashtag", name, corpus_of(rows, ["text", "tags"]), settings={"vectors": source}
        ).metrics["recall@1"]
        for source in ("tfidf", vectors)
    )
    assert (plain, pretrained) == (0, 1)


@pytest.mark.parametrize(
    ("method", "order"),
    [("popular", "pqbui"), ("user-popular", "ubpqi"), ("item-popular", "ibpqu"), ("popular-mix", "buipq")],
)
def test_tag_counts_rank_as_worked_out_and_ties_go_to_the_popular_tag(method, order):
    uses = [("me", "", "u", 3), ("me", "", "b", 2), ("", "it", "i", 3), ("", "it", "b", 2)]
    uses += [("", "", "p", 9), ("", "", "q", 8), ("", "", "b", 1), ("", "", "u", 1)]
    rows = [(user, item, tag, "train") for user, item, tag, times in uses for _ in range(times)]
    posts = pd.DataFrame([*rows, ("me", "it", "b", "test")], columns=["user_id", "item_id", "tags", "split"])
    assert "".join(predictions_of(socialbench.run("hashtag", method, Corpus(posts=posts))).tags[0]) == order
