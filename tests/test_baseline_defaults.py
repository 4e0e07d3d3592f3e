"""Inputs on which a careless default would make a baseline lose, or its probabilities wrong."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, normalized_mutual_info_score
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from socialbench.methods.parts.clicks.calibration import platt_scaling
from socialbench.methods.parts.fusion import tag_signals
from socialbench.methods.parts.tagging.history import Earlier

import socialbench
from helpers import entry_named, predictions_of, prepare, small_models, trainer_for
from socialbench import Corpus

DAY = 86_400


def one_users_posts(*uses):
    """Training posts of a tag and a time. The last is the test."""
    posts = pd.DataFrame(uses, columns=["tags", "time"]).assign(user_id="u")
    corpus = Corpus(posts=posts.assign(split=["train"] * (len(uses) - 1) + ["test"]))
    return prepare("hashtag", corpus, holdout="random")


def bll_scores(*uses):
    experiment = one_users_posts(*uses)
    scores = trainer_for(entry_named("hashtag", "bll")).fit(experiment.problem).score(experiment.queries)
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


def test_fusion_puts_no_untimed_post_around_a_moment_and_does_not_fade_it_most():
    uses = ("old", DAY), ("middle", 50 * DAY), ("new", 99 * DAY), ("untimed", None), ("new", 100 * DAY)
    experiment = one_users_posts(*uses)
    problem, found = experiment.problem, {}
    for signal in tag_signals.tag_signals(problem, problem, None):
        found |= signal(experiment.queries)
    untimed, middle = map(problem.tags.index, ("untimed", "middle"))
    assert found["100 posts around"][0, untimed] == found["season"][0, untimed] == 0
    assert found["fading"][0, untimed] == found["fading"][0, middle]


def test_fusion_keeps_its_share_of_untimed_posts_among_too_many(monkeypatch):
    monkeypatch.setattr(tag_signals, "MOST_NEIGHBOURS", 5)
    train = one_users_posts(*[("a", None)] * 4, *[("a", time) for time in range(1, 8)]).problem.train
    kept = np.sort(train.time[tag_signals.latest_rows(train)])
    np.testing.assert_array_equal(kept, [4, 5, 6, np.nan, np.nan])


def test_untimed_posts_among_timed_ones_have_a_history_too():
    class Posts(SimpleNamespace):
        def __len__(self):
            return len(self.user)

    train = Posts(user=np.array([0, 0, 0, 1, 1, 1, 1]), time=np.array([*[np.nan] * 3, 4, 3, 2, 1]))
    earlier = Earlier(train, 10)(train, np.arange(7))
    assert [earlier[row].tolist() for row in range(4)] == [[], [0], [0, 1], [6, 5, 4]]


def plain_topics(topics, words=12, length=6, posts=40):
    random, topic = np.random.RandomState(0), np.arange(topics).repeat(posts)
    names = ["".join(random.choice(list("bcdfgklmnprstvz"), 6)) for _ in range(topics * words)]
    vocabularies = np.reshape(names, (topics, words))
    texts = [" ".join(random.choice(vocabularies[number], length)) for number in topic]
    return Corpus(posts=pd.DataFrame({"text": texts})), topic


def clusters_of(method, corpus, protocol=None, seed=0, **settings):
    settings |= small_models(entry_named("interests", method)) | ({} if method == "vsm" else {"sweeps": 100})
    found = socialbench.predict("interests", method, corpus, settings=settings, protocol=protocol, seed=seed)
    return found.cluster


@pytest.mark.parametrize(
    ("method", "topics"), [("lda", 3), ("lda", 4), ("lda", 7), ("lda", 20), ("bert-lda", 20), ("vsm", 20)]
)
def test_silhouette_finds_the_number_of_plain_topics(method, topics):
    corpus, topic = plain_topics(topics, words=60 if method == "vsm" else 12)
    clusters = clusters_of(method, corpus, {"most_clusters": 25})
    assert clusters.nunique() == topics
    assert normalized_mutual_info_score(topic, clusters) > 0.8


@pytest.mark.parametrize("given", [3, 15])
def test_silhouette_does_not_echo_the_topics_that_lda_was_given(given):
    assert clusters_of("lda", plain_topics(5)[0], {"most_clusters": 20}, topics=given).nunique() == 5


def test_posts_with_the_same_words_are_no_topic_of_their_own():
    corpus, _ = plain_topics(3, words=4, length=3, posts=200)
    assert clusters_of("vsm", corpus).nunique() == 3


def test_lda_goes_on_from_its_likeliest_start():
    corpus, topic = plain_topics(6)
    found = [clusters_of("lda", corpus, {"clusters": 6}, seed) for seed in range(6)]
    assert min(normalized_mutual_info_score(topic, clusters) for clusters in found) > 0.99


def test_vsm_finds_the_topics_of_short_posts_that_share_few_words():
    corpus, topic = plain_topics(6, words=200, length=5, posts=150)
    assert normalized_mutual_info_score(topic, clusters_of("vsm", corpus, {"clusters": 6})) > 0.9


@pytest.fixture(scope="module")
def random_clicks():
    """Each of 400 items is shown about ten times, and a fifth of all is clicked, whatever is shown."""
    random, rows = np.random.RandomState(0), np.arange(4000)
    items = pd.DataFrame(
        {"item_id": range(400), "title": "a story", "topics": random.choice(list("ab"), 400)}
    )
    log = {"user_id": random.randint(100, size=4000), "item_id": random.randint(400, size=4000)}
    log |= {"time": rows + 1, "clicked": (random.rand(4000) < 0.2).astype(int)}
    topics = pd.DataFrame({"topic_id": list("ab"), "name": ["sport", "music"]})
    return Corpus(items=items, topics=topics, impressions=pd.DataFrame(log))


@pytest.mark.parametrize(
    "method",
    ["popular", "fusion", LinearSVC(), LogisticRegression(class_weight="balanced"), DecisionTreeClassifier()],
    ids=str,
)
def test_click_scores_stay_near_the_click_rate_where_nothing_can_be_learnt(method, random_clicks):
    settings = small_models(entry_named("topic-rec", method)) if method == "fusion" else {}
    # With a single tree, fusion has only the items' click rates to go by.
    settings |= {"trees": 1, "leaves": 2} if method == "fusion" else {}
    record = socialbench.run("topic-rec", method, random_clicks, settings=settings)
    error = np.sqrt(((predictions_of(record).score - 0.2) ** 2).mean())
    assert error < (0.03 if isinstance(method, str) else 0.05)
    assert record.metrics["f1"] > 0.25


def test_platt_scaling_recovers_the_probabilities():
    random = np.random.RandomState(0)
    chance = random.beta(2, 8, 20_000)
    clicked, balanced = random.rand(20_000) < chance, 4 * chance / (1 + 3 * chance)
    found = platt_scaling(balanced, clicked, clicked.mean())(balanced)
    assert brier_score_loss(clicked, found) == pytest.approx(brier_score_loss(clicked, chance), abs=2e-4)


def test_platt_scaling_keeps_the_order_even_of_extreme_and_misleading_scores():
    scores = np.array([0, 1e-200, 1e-30, 0.2, 0.7, 1 - 1e-12, 1]).repeat(50)
    clicked = scores < 0.1
    found = platt_scaling(scores, clicked, clicked.mean())(scores)
    np.testing.assert_array_equal(rankdata(found), rankdata(scores))


@pytest.mark.parametrize("method", ["fm", "dkn"])
def test_a_click_models_mean_score_is_the_click_rate(method, demo):
    problem = prepare("topic-rec", demo).problem
    problem = replace(problem, impressions=problem.impressions.take(np.arange(3000)))
    fitted = trainer_for(entry_named("topic-rec", method), epochs=2, patience=None).fit(problem)
    assert fitted.score(problem.train).mean() == pytest.approx(problem.clicked.mean(), abs=1e-4)
