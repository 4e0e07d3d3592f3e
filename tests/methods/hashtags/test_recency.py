"""The ages of a user's posts, against their definition, post by post."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus
from socialbench.methods.hashtags.parts import recency
from socialbench.methods.hashtags.parts.recency import Recency
from support.harness import prepare


def bursts(size, users=1, untimed=0.0):
    """Posts in bursts, some in the same second. Any post may be a query."""
    random = np.random.RandomState(0)
    time = 1e9 + np.cumsum(10 ** random.uniform(-1, 5, size)).round()
    posts = {
        "user_id": random.randint(users, size=size),
        "time": np.where(random.rand(size) < untimed, np.nan, time),
        "tags": [[f"t{tag}" for tag in {*random.randint(8, size=2)}] for _ in range(size)],
    }
    return prepare("hashtag", Corpus(posts=pd.DataFrame(posts)), holdout="random")


def by_definition(experiment):
    """For each query, its user's posts and their ages."""
    train, queries = experiment.problem.train, experiment.queries
    for user, now in zip(queries.user, Recency(experiment.problem).moments(queries), strict=True):
        posts = np.flatnonzero((train.user == user) & (user >= 0))
        seconds = pd.Series(np.abs(now - train.time[posts]))
        yield posts, seconds.fillna(seconds.dropna().median()).fillna(0).to_numpy() + 1


@pytest.mark.parametrize("decay", [0.0, 0.5, 3.0, 10.0])
@pytest.mark.parametrize(("users", "long_history", "error"), [(60, 5000, 0), (3, 5000, 0), (1, 10, 0.005)])
def test_activation_is_exact_or_for_a_long_history_nearly(monkeypatch, decay, users, long_history, error):
    monkeypatch.setattr(recency, "_LONG_HISTORY", long_history)
    experiment = bursts(300, users, untimed=0.2)
    tags = experiment.problem.train_tags
    exact = np.array([ages**-decay @ tags[posts] for posts, ages in by_definition(experiment)])
    found = Recency(experiment.problem).activation(experiment.queries, decay).toarray()
    np.testing.assert_allclose(found, exact, rtol=error + 1e-12)
    assert (found == pytest.approx(exact, rel=1e-12, abs=0)) == (not error or not decay)


@pytest.mark.parametrize("users", [3, 60])
def test_ranks_go_by_age_and_then_by_row(users):
    experiment = bursts(300, users, untimed=0.2)
    found = Recency(experiment.problem).ranks(experiment.queries).toarray()
    for ranks, (posts, ages) in zip(found, by_definition(experiment), strict=True):
        assert np.count_nonzero(ranks) == len(posts)
        assert list(ranks[posts[np.argsort(ages, kind="stable")]]) == list(range(1, len(posts) + 1))


def test_only_the_youngest_of_a_long_history_are_ranked(monkeypatch):
    monkeypatch.setattr(recency, "_LONG_HISTORY", 10)
    experiment = bursts(800)
    found = Recency(experiment.problem).ranks(experiment.queries).toarray()
    for ranks, (_, ages) in zip(found, by_definition(experiment), strict=True):
        assert list(ages[np.argsort(ranks)[np.count_nonzero(ranks == 0) :]]) == sorted(ages)[:500]


def test_activation_needs_no_memory_for_each_query_and_post():
    experiment = bursts(2000)
    ages = Recency(experiment.problem)
    ages.activation(experiment.queries, 0.5)  # Compiles.
    tracemalloc.start()
    ages.activation(experiment.queries, 0.5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(experiment.queries) * len(experiment.problem.train)
