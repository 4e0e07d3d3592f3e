"""Learning about a user's method from a worker process, which imports it."""

import logging
from contextlib import closing
from dataclasses import replace

from socialbench.suites.executors.worker import Worker
from socialbench.suites.messages import InspectRequest, Limits, Reply, UserMethod

log = logging.getLogger(__name__)

IMPORT_SECONDS = 600
"""The limit of an import where the suite sets none."""


class Inspector:
    """Remembers a failed import, so that one which hangs is not awaited again for each block."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, Limits], Reply] = {}

    def inspect(self, request: InspectRequest) -> Reply:
        key = request.method, request.limits
        if key in self._failures:
            return self._failures[key]
        limits = replace(request.limits, seconds=request.limits.seconds or IMPORT_SECONDS)
        with closing(Worker(1)) as worker:
            reply = worker.run(replace(request, limits=limits), lambda: False)
        if reply.status != "ran":
            has_message = reply.bad_input or reply.cause.startswith("Traceback")
            reply = self._failures[key] = (
                reply if has_message else replace(reply, cause=f"on import, {reply.cause}")
            )
        described = [method for method in reply.methods.values() if isinstance(method, UserMethod)]
        for note in described[0].notes if described else ():
            log.info("%s", note)
        return reply
