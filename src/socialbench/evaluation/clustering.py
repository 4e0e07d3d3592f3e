"""Agreement of clusters with classes, and the quality of the clusters' words."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import entr

from socialbench.arrays import Floats, count_pairs, divide


def agreement(contingency: Floats) -> dict[str, Floats]:
    """`nmi` (over the mean of the two entropies) and `ari`, from weightings by classes by clusters."""
    joint = contingency.reshape(len(contingency), -1)
    classes, clusters = contingency.sum(axis=2), contingency.sum(axis=1)
    entropies = _entropy(classes) + _entropy(clusters)
    same_class, same_cluster = _pairs(classes), _pairs(clusters)
    expected = divide(same_class * same_cluster, _pairs(joint.sum(axis=1, keepdims=True)), 0.0)
    return {
        "nmi": np.clip(divide(2 * (entropies - _entropy(joint)), entropies, 1.0), 0, 1),
        "ari": divide(_pairs(joint) - expected, (same_class + same_cluster) / 2 - expected, 1.0),
    }


def npmi(topics: Sequence[Sequence[str]], documents: Sequence[Sequence[str]]) -> float:
    """The mean over topics of their word pairs' normalised PMI. Words that never meet score -1."""
    vocabulary = pd.Index(list(dict.fromkeys(chain.from_iterable(topics))), dtype=object)
    document = np.repeat(np.arange(len(documents)), [len(words) for words in documents])
    word = vocabulary.get_indexer(pd.Index(list(chain.from_iterable(documents)), dtype=object))
    present = count_pairs(document, word, (len(documents), len(vocabulary))).sign()
    together = (present.T @ present).toarray() / len(documents)
    means = []
    for words in topics:
        if len(words) > 1:
            chosen = vocabulary.get_indexer(pd.Index(words, dtype=object))
            first, second = (chosen[side] for side in np.triu_indices(len(words), 1))
            joint, apart = together[first, second], together[first, first] * together[second, second]
            met = joint > 0
            values = np.full(len(joint), -1.0)
            values[met] = divide(np.log(joint[met] / apart[met]), -np.log(joint[met]), 1.0)
            means.append(values.mean())
    return float(np.mean(means)) if means else np.nan


def word_diversity(topics: Sequence[Sequence[str]]) -> float:
    """The share of all the topics' words that are distinct."""
    words = list(chain.from_iterable(topics))
    return len(set(words)) / len(words) if words else np.nan


def _entropy(counts: Floats) -> Floats:
    return np.asarray(entr(divide(counts, counts.sum(axis=1, keepdims=True), 0.0)).sum(axis=1))


def _pairs(counts: Floats) -> Floats:
    return np.asarray((counts * (counts - 1)).sum(axis=1) / 2)
