"""Each input of the simulated network carries some signal, and none gives the answer away."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

from socialbench import registry
from support.harness import prepare


def images(network):
    brightness = np.zeros((len(network), 4))
    for user, key in zip(network.posts.user, network.posts.image, strict=True):
        if key:
            pixels = np.frombuffer(network.read_media(key)[-32 * 32 * 3 :], np.uint8)
            quarters = pixels.reshape(2, 16, 2, 48).mean(axis=(1, 3)).ravel()
            brightness[user] += quarters - quarters.mean()
    return StandardScaler().fit_transform(brightness)


def words(network, is_chinese):
    texts = [
        " ".join(text for text in of_user if (text.count(" ") < 8) == is_chinese) for of_user in network.texts
    ]
    return CountVectorizer(analyzer="char", ngram_range=(2, 4), binary=True).fit_transform(texts)


INPUTS = {
    "chinese": lambda network: words(network, True),
    "english": lambda network: words(network, False),
    "names": lambda network: CountVectorizer(analyzer="char").fit_transform(network.names),
    "follows": lambda network: network.follows + network.follows.T,
    "images": images,
}


@pytest.mark.slow
@pytest.mark.parametrize("task", ["gender", "age", "region"])
@pytest.mark.parametrize("name", INPUTS)
def test_an_input_alone_lands_between_chance_and_perfect(demo, task, name):
    problem, _ = prepare(task, demo).folds[0]
    features = INPUTS[name](problem.network)[problem.train]
    model = LogisticRegression(C=0.05, max_iter=1000)
    assert 0.55 < cross_val_score(model, features, problem.labels, cv=3, scoring="roc_auc_ovr").mean() < 0.95


def test_it_is_the_same_when_made_again_as_when_read_from_the_cache(demo):
    assert registry.load_dataset(registry.find_dataset("demo")).convert({}).digest == demo.digest
