import numpy as np
import pytest
from scipy import stats

from socialbench.evaluation.bootstrap import replicate
from socialbench.evaluation.significance import Estimate, holm, paired_p_value


def mean_of(values):
    def statistic(weights):
        return {"mean": weights @ values / weights.sum(axis=1)}

    return Estimate(np.array([values.mean()]), replicate(statistic, len(values), 1)["mean"], len(values))


def test_resamples_do_not_depend_on_the_size_of_a_chunk():
    def statistic(weights):
        return {"first": weights[:, 0], "total": weights.sum(axis=1)}

    whole, piecemeal = replicate(statistic, 50, width=1), replicate(statistic, 50, width=300_000)
    assert len(whole["first"]) == 1000
    assert (whole["total"] == 50).all()
    assert (whole["first"] == piecemeal["first"]).all()


def test_for_a_mean_the_interval_and_the_test_are_students():
    random = np.random.RandomState(0)
    first = random.uniform(0.3, 0.7, 12)
    second = first + random.normal(0.02, 0.05, 12)
    expected = stats.ttest_1samp(first, 0).confidence_interval()
    assert mean_of(first).interval("accuracy") == pytest.approx(expected, abs=0.004)
    found = paired_p_value(mean_of(first), mean_of(second))
    assert found == pytest.approx(stats.ttest_rel(first, second).pvalue, rel=0.2)


def test_the_interval_is_centred_on_the_score_and_stays_in_range():
    biased = np.random.RandomState(0).normal(0.6, 0.01, 1000)
    assert np.mean(Estimate(np.array([0.5]), biased, 100).interval("nmi")) == pytest.approx(0.5)
    assert Estimate(np.array([0.999]), biased, 100).interval("nmi")[1] == 1
    assert Estimate(np.array([0.5]), biased, 1).interval("nmi") is None


def test_seeds_that_disagree_widen_the_interval_and_weaken_the_test():
    replicates = np.random.RandomState(0).normal(0.5, 0.005, (2, 1000))
    other = Estimate(np.array([0.47]), replicates[1], 500)
    steady, shaky = (Estimate(np.array(s), replicates[0], 500) for s in ([0.5] * 3, [0.45, 0.5, 0.55]))
    assert shaky.interval("auc")[0] < 0.45 < steady.interval("auc")[0]
    assert paired_p_value(steady, other) < 0.01 < 0.05 < paired_p_value(shaky, other)


def test_holm_on_a_worked_example():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert len(holm([])) == 0
