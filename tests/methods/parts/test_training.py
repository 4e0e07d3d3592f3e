"""The shared training loop, on a model of one number."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch

from socialbench import InputError, RunError
from socialbench.methods.parts.neural.devices import choose_device, choose_precision
from socialbench.methods.parts.neural.training import Objective, TrainingSettings, epoch_order, train
from socialbench.problems.splits import Split


@dataclass
class Problem:
    size: int

    def inner_splits(self):
        return [Split(Problem(self.size - 1), None, None, None)] if self.size > 1 else []


def trained(size=3, best_at=0.3, slope=-1.0, seed=0, **settings):
    """Adam moves the weight by the rate at each step, so it tells how long the model was trained."""
    steps = []

    def prepare(problem):
        model = torch.nn.Linear(1, 1)
        torch.nn.init.zeros_(model.weight)
        model.size = problem.size

        def loss(rows):
            steps.append(problem.size)
            return slope * model.weight.sum()

        return Objective(model, problem.size, loss)

    chosen = TrainingSettings(
        **{"rate": 0.1, "decay": 1, "penalty": 0, "patience": 2, "device": "cpu"} | settings
    )
    model = train(
        Problem(size), prepare, lambda model, split: abs(model.weight.item() - best_at), chosen, seed
    )
    return model, steps


def test_it_stops_early_and_trains_again_on_everything():
    model, steps = trained()
    assert steps == [2] * 5 + [3] * 3
    assert (model.size, model.weight.item(), model.training) == (3, pytest.approx(0.3), False)


def test_without_refit_the_best_epoch_is_restored():
    model, steps = trained(refit=False)
    assert steps == [2] * 5
    assert model.weight.item() == pytest.approx(0.3)


@pytest.mark.parametrize("options", [{"size": 3, "patience": None}, {"size": 1}])
def test_without_validation_every_epoch_runs_at_a_decaying_rate(options):
    model, steps = trained(epochs=3, decay=0.5, **options)
    assert steps == [options["size"]] * 3
    assert model.weight.item() == pytest.approx(0.1 + 0.05 + 0.025)


def test_the_penalty_weakens_beyond_500_examples():
    # The weight settles where penalty / size * weight equals the slope.
    settings = {"epochs": 300, "batch": 2000, "penalty": 1000, "patience": None}
    settled = [trained(size, **settings)[0].weight.item() for size in (10, 500, 2000)]
    assert settled == pytest.approx([0.5, 0.5, 2], abs=0.01)


def test_plain_descent_steps_by_the_slope():
    model, _ = trained(slope=-3.0, epochs=2, patience=None, optimiser="sgd")
    assert model.weight.item() == pytest.approx(0.6)


def test_a_loss_that_is_not_finite_fails_the_run():
    with pytest.raises(RunError, match="not finite in epoch 1"):
        trained(slope=np.nan)


def test_balanced_sampling_draws_every_class_as_often():
    classes = np.repeat([0, 2], [9000, 1000])
    objective, random = Objective(None, len(classes), None, classes), np.random.RandomState(0)
    assert (classes[epoch_order(objective, random)] == 2).mean() == pytest.approx(0.5, abs=0.02)
    assert sorted(epoch_order(Objective(None, len(classes), None), random)) == list(range(10_000))


def test_the_seed_decides_and_the_callers_torch_is_left_alone():
    torch.manual_seed(5)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (trained(seed=seed, threads=3)[0].bias.item() for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(("gpus", "automatic", "absent"), [(0, "cpu", "cuda"), (2, "cuda", "cuda:2")])
def test_the_device_is_cuda_where_there_is_one(monkeypatch, gpus, automatic, absent):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert choose_device("auto") == torch.device(automatic)
    assert choose_device("cpu") == torch.device("cpu")
    with pytest.raises(InputError, match=f"device={absent} is not on this machine"):
        choose_device(absent)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_used_only_where_the_processor_has_it(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert choose_precision("auto", torch.device("cpu")) == dtype
