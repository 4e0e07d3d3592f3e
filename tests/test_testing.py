"""The contract fails a method that breaks it."""

import numpy as np
import pytest

import socialbench
from socialbench.testing import MethodContract


class Faulty(socialbench.HashtagMethod):
    class Options(socialbench.Settings):
        fault: str = ""

    settings: Options

    def fit(self, problem):
        self.uses = problem.train_tags.sum(axis=0)
        if self.settings.fault == "seed":
            self.uses = self.uses + np.random.random(len(self.uses))

    def score(self, queries):
        shift = {"batch": len(queries), "empty": np.where(queries.user < 0, np.nan, 0)[:, None]}
        return np.tile(self.uses, (len(queries), 1)) + shift.get(self.settings.fault, 0)


@pytest.mark.parametrize("fault", ["seed", "batch", "empty", "chance"])
def test_the_contract_catches_each_fault(fault):
    facts = {
        "task": "hashtag",
        "method": Faulty,
        "settings": {"fault": fault},
        "is_chance": fault != "chance",
    }
    contract, failed = type("Contract", (MethodContract,), facts)(), []
    for name in (name for name in dir(contract) if name.startswith("test_")):
        try:
            getattr(contract, name)()
        except (AssertionError, socialbench.RunError):
            failed.append(name)
    assert len(failed) == 1
    assert fault in failed[0]
