"""Inputs on which a careless default would make a baseline lose."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

import socialbench
from socialbench import Corpus
from support.harness import entry_named
from support.models import small_models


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


@pytest.mark.slow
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
