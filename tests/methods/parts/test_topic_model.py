import logging

import numpy as np
import pytest
from scipy.sparse import csr_array

from socialbench.methods.parts.topic_model import TopicSettings, fit_topics, topic_mixes


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["tomotopy", "lda"])
def test_each_sampler_recovers_planted_topics(sampler, monkeypatch):
    pytest.importorskip(sampler)
    random = np.random.RandomState(0)
    planted = np.kron(np.eye(3), [0.05, 0.1, 0.15, 0.3, 0.4])[:, random.permutation(15)]
    mixes = random.dirichlet([0.1] * 3, 400)
    counts = np.array([random.multinomial(30, mix @ planted) for mix in mixes])
    counts[::10] = 0
    settings = TopicSettings(sampler=sampler, sweeps=100)
    monkeypatch.setattr(logging.root, "handlers", [])
    found, again = (fit_topics(csr_array(counts), 3, settings, seed=0) for _ in range(2))
    assert logging.root.handlers == []
    assert np.array_equal(found, again)
    order = (planted @ found.T).argmax(axis=1)
    assert found[order] == pytest.approx(planted, abs=0.03)
    inferred = topic_mixes(csr_array(counts), found[order], 0.1)
    assert inferred[::10] == pytest.approx(np.full((40, 3), 1 / 3))
    assert np.abs(inferred - mixes)[counts.any(axis=1)].mean() < 0.04
