import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression

from socialbench.core.arrays import count_pairs
from socialbench.methods.attributes.parts.presence import _chi_square
from socialbench.methods.attributes.parts.regression import Regression, equal_class_weights


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("seen", [[0, 3], [0, 1, 2, 4]])
def test_it_fits_scikit_learns_model_under_each_penalty_in_turn(form, seen):
    rng = np.random.default_rng(0)
    features = rng.random((300, 20)) * (rng.random((300, 20)) < 0.4)
    labels = np.array(seen)[(features[:, : len(seen)] + rng.random((300, len(seen)))).argmax(axis=1)]
    labels[:100] = 0
    model = Regression(5)
    for c in (0.1, 10, 1000):
        peer = LogisticRegression(tol=1e-10, max_iter=10_000)
        peer.fit(features, labels, sample_weight=c * equal_class_weights(labels))
        found = model.fit(form(features), labels, c).probabilities(form(features))
        assert found[:, seen] == pytest.approx(peer.predict_proba(features), abs=2e-3)
        assert not np.delete(found, seen, axis=1).any()


def test_separable_classes_and_blank_features_give_finite_probabilities():
    labels = np.arange(30) % 3
    sure = Regression(3).fit(100 * np.eye(3)[labels], labels, 1e6).probabilities(100 * np.eye(3))
    assert sure == pytest.approx(np.eye(3), abs=1e-5)
    blank = np.zeros((30, 1))
    assert Regression(3).fit(blank, labels, 10).probabilities(blank) == pytest.approx(1 / 3)


def test_chi_square_is_scikit_learns():
    rng = np.random.default_rng(0)
    present, labels = csr_array(rng.random((60, 15)) < 0.3, dtype=float), rng.choice([0, 0, 1, 3], 60)
    members = count_pairs(labels, np.arange(60), (4, 60))
    assert _chi_square(members @ present, members.sum(axis=1)) == pytest.approx(chi2(present, labels)[0])
