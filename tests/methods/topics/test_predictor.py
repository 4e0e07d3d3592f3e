"""How the click models are trained: batches, averaged weights, dropout and the fit behind the threshold."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from socialbench.methods.parts.neural.dropout import FastDropout
from socialbench.methods.topics.fm import FactorisationMachine
from socialbench.methods.topics.parts.averaging import Averaged
from socialbench.methods.topics.parts.predictor import CandidateBatch, ClickPredictor
from support.harness import entry_named, prepare, runner_for


@pytest.fixture(scope="module")
def experiment(demo):
    whole = prepare("topic-rec", demo)
    log = whole.problem.impressions.take(np.arange(3000))
    return replace(whole, problem=replace(whole.problem, impressions=log))


def fm(**settings):
    return runner_for(entry_named("topic-rec", "fm"), **settings)


def test_an_epoch_has_every_click_and_new_unclicked_rows_with_each_impression_together(
    experiment, monkeypatch
):
    problem, steps, make = experiment.problem, [], CandidateBatch.of

    def recorded(candidates, rows):
        if torch.is_grad_enabled():
            steps.append(rows)
        return make(candidates, rows)

    monkeypatch.setattr(CandidateBatch, "of", recorded)
    fm(epochs=2, patience=None, negatives=1, batch=50).fit(problem)
    first, second = np.split(np.concatenate(steps), 2)
    assert max(map(len, steps)) == 50
    assert set(first) != set(second)
    for rows in (first, second):
        assert len(set(rows)) == len(rows) == 2 * problem.clicked.sum() == 2 * problem.clicked[rows].sum()
        impressions = problem.train.impression[rows]
        assert np.count_nonzero(np.diff(impressions)) == len(set(impressions)) - 1


def test_evaluation_uses_the_average_and_training_goes_on_from_the_last_step():
    averaged = Averaged(torch.nn.Linear(1, 1, bias=False))
    weight = averaged.model.weight
    for value in (7.0, 1.0, 4.0):
        averaged.before_step()
        torch.nn.init.constant_(weight, value)
    averaged.eval().eval()
    assert weight.item() == pytest.approx(np.average([7, 1, 4], weights=[1, 4, 10]))
    averaged.train()
    assert weight.item() == 4


def test_averaging_steadies_a_model_whose_steps_are_too_large(experiment):
    problem = experiment.problem
    first, second = (
        fm(epochs=2, patience=None, rate=0.3, decay=1, average=average).fit(problem).score(problem.train)
        for average in (True, False)
    )
    assert np.mean((first - problem.clicked) ** 2) < np.mean((second - problem.clicked) ** 2)


@pytest.mark.parametrize("share", [0.1, 0.7])
def test_dropout_drops_its_share_of_every_column_and_keeps_the_mean(share):
    torch.manual_seed(0)
    layer, ones = FastDropout(share), torch.ones(20_001, 4)
    dropped = layer(ones)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([share] * 4, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert layer.eval()(ones).equal(ones)


@pytest.mark.parametrize("refit", [True, False])
def test_the_model_behind_the_threshold_is_calibrated_and_has_not_seen_the_held_out_rows(experiment, refit):
    (split,) = experiment.problem.inner_splits()
    inner = fm(epochs=1, batch=100, refit=refit).fit(experiment.problem).inner_fit
    alone = fm(epochs=1, batch=100, patience=None).fit(split.problem)
    np.testing.assert_array_equal(inner.score(split.queries), alone.score(split.queries))
    assert inner.score(split.problem.train).mean() == pytest.approx(split.problem.clicked.mean())


@pytest.mark.parametrize(("patience", "fits"), [(2, 1), (None, 2)])
def test_only_a_model_that_did_not_stop_early_is_fitted_again_for_the_threshold(
    experiment, patience, fits, monkeypatch
):
    fitted, fit = [], ClickPredictor.fit
    monkeypatch.setattr(ClickPredictor, "fit", lambda *given: fitted.append(fit(*given)))
    assert 0 < experiment.predict(fm(epochs=1, patience=patience)).threshold < 1
    assert len(fitted) == fits


def test_a_subclass_that_learns_more_is_fitted_again_for_the_threshold(experiment):
    class Remembering(FactorisationMachine):
        def fit(self, problem):
            self.clicks = problem.clicked
            super().fit(problem)

    method = Remembering(Remembering.settings_type()(epochs=1), 0)
    method.fit(experiment.problem)
    assert method.inner_fit is None
