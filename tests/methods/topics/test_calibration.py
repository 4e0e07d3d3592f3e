"""A click score is a probability."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import socialbench
from socialbench import Corpus
from socialbench.methods.topics.parts.calibration import platt_scaling
from support.harness import entry_named, predictions_of, prepare, runner_for
from support.models import small_models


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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fm", "dkn"])
def test_a_click_models_mean_score_is_the_click_rate(method, demo):
    problem = prepare("topic-rec", demo).problem
    problem = replace(problem, impressions=problem.impressions.take(np.arange(3000)))
    fitted = runner_for(entry_named("topic-rec", method), epochs=2, patience=None).fit(problem)
    assert fitted.score(problem.train).mean() == pytest.approx(problem.clicked.mean(), abs=1e-4)
