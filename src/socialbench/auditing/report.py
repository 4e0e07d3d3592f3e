"""An audit of one task on one dataset."""

from dataclasses import dataclass
from typing import Any

from socialbench import registry
from socialbench.auditing.control import Control, control
from socialbench.auditing.findings import Finding, findings
from socialbench.data.loading import DatasetLike, load_dataset
from socialbench.errors import InputError
from socialbench.evaluation.experiment import Experiment
from socialbench.running.entrants import MethodLike, Options
from socialbench.running.plan import Plan, checked_seed
from socialbench.running.setup import Setup, check_protocol


@dataclass(frozen=True)
class Audit:
    task: str
    dataset: str
    simulated: bool
    counts: dict[str, int]
    findings: list[Finding]
    control: Control | None
    """None if there are no labels to shuffle, or no method fits."""


def audit(
    task: str,
    dataset: DatasetLike = "demo",
    *,
    method: MethodLike | None = None,
    protocol: Options | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Audit:
    """`method` is that of the shuffled-label control. The default is a quick one that fits the dataset."""
    protocol, seed = protocol or {}, checked_seed(seed)
    check_protocol(task, protocol)
    plan = None if method is None else Plan.make(task, method, {}, protocol, seed)
    setup = Setup(task, load_dataset(dataset, encoding), protocol)
    with_copies, found = _prepared(Setup(task, setup.dataset, {**protocol, "repeats": "keep"})), None
    experiment = _prepared(setup) or with_copies or setup.prepare()
    fitting = [
        name
        for name in setup.entry.controls
        if experiment.inputs >= {*registry.find_method(setup.entry, name).needs}
    ]
    if plan := plan or (Plan.make(task, fitting[0], {}, protocol, seed) if fitting else None):
        plan.require(experiment.inputs, setup.corpus.name)
        with plan.training() as trainer:
            found = control(experiment, trainer, seed)
    corpus = setup.corpus
    return Audit(
        task, corpus.name, corpus.simulated, experiment.counts, findings(with_copies or experiment), found
    )


def _prepared(setup: Setup) -> Experiment[Any] | None:
    """Copies, or a history that gives answers away, may leave a split that only one protocol accepts."""
    try:
        return setup.prepare()
    except InputError:
        return None
