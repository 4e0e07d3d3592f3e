"""Planning the runs of a user's method. Only a worker imports it, since an import may hang or crash."""

import logging
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ConfigDict

from socialbench import registry
from socialbench.errors import InputError
from socialbench.method import Method
from socialbench.running.entrants import Entrant
from socialbench.running.plan import Plan, checked_seed
from socialbench.settings import Settings
from socialbench.sweeping.orders import Description, Inspection, Limits, Reply, Request, Variant
from socialbench.sweeping.worker import Worker

log = logging.getLogger(__name__)

IMPORT_SECONDS = 600
"""The limit of an import where the suite sets none."""


class _Values(Settings):
    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True, eq=False)
class DescribedPlan(Plan):
    """Enough to find, name and hand out a run, and not to make it."""

    description: Description
    variant: Variant

    @property
    def changed(self) -> dict[str, Any]:
        return self.variant.changed

    @property
    def is_tuned(self) -> bool:
        return self.variant.is_tuned


def is_own_code(method: str) -> bool:
    return registry.is_method_file(method) or method in registry.plug_ins()


class Inspector:
    """It remembers a failed import, so that one which hangs is not awaited again for each block."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, Limits], Reply] = {}

    def inspect(self, order: Inspection) -> Reply:
        key = order.method, order.limits
        if key in self._failures:
            return self._failures[key]
        limits = replace(order.limits, seconds=order.limits.seconds or IMPORT_SECONDS)
        with closing(Worker(1)) as worker:
            reply = worker.run(replace(order, limits=limits), lambda: False)
        if reply.status != "ran":
            is_told = reply.bad_input or reply.cause.startswith("Traceback")
            reply = self._failures[key] = (
                reply if is_told else replace(reply, cause=f"on import, {reply.cause}")
            )
        described = [found for found in reply.descriptions.values() if isinstance(found, Description)]
        for note in described[0].notes if described else ():
            log.info("%s", note)
        return reply


def described_plan(request: Request, description: Description | InputError, choice: int) -> DescribedPlan:
    if isinstance(description, InputError):
        raise description
    variant = description.variants[choice]
    settings = _Values.model_validate(variant.settings)
    stand_in: Any = Method
    return DescribedPlan(
        task_name=request.task,
        protocol=request.protocol,
        entrant=Entrant(description.name, stand_in, settings, description.digest, description.reusable),
        seed=checked_seed(request.seed),
        budget=request.budget,
        given=frozenset(request.settings),
        description=description,
        variant=variant,
    )
