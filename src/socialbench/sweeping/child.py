"""A worker process. It takes orders on stdin, and answers on stdout."""

import faulthandler
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import psutil

from socialbench.errors import (
    BenchError,
    DoesNotFitError,
    InputError,
    MissingExtraError,
    OtherFamilyError,
    RunError,
)
from socialbench.sweeping.orders import Description, Inspection, Order, Reply, Variant

if TYPE_CHECKING:
    from socialbench.data.loading import LoadedDataset

STARTED = "started"
_GUARD_SECONDS = 0.2


def main() -> None:
    # On Windows, Ctrl-C reaches this process too, and the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        _start_guard(psutil.Process(int(sys.argv[1])))
    faulthandler.enable(all_threads=False)
    # Nothing that a method reads or prints may touch the two pipes.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    orders: queue.SimpleQueue[Order | Inspection] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, orders), daemon=True).start()

    def send(message: object) -> None:
        pickle.dump(message, outgoing)
        outgoing.flush()

    while True:
        send(_answer(orders.get(), lambda: send(STARTED)))


def _start_guard(parent: psutil.Process) -> None:
    """A process that ends this one's whole group once it or its parent is gone. A thread could not: a native
    loop may hold the interpreter's lock, and a crash leaves no thread.
    """
    guarded = os.getpid()
    if os.fork() == 0:
        os.closerange(0, 3)
        with suppress(psutil.Error):
            while os.getppid() == guarded and parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_GUARD_SECONDS)
        os.killpg(guarded, signal.SIGKILL)


def _listen(incoming: IO[bytes], orders: "queue.SimpleQueue[Order | Inspection]") -> None:
    try:
        while True:
            orders.put(pickle.load(incoming))
    finally:
        # The parent is gone.
        for child in psutil.Process().children(recursive=True):
            child.kill()
        os._exit(1)


def _answer(order: Order | Inspection, start: Callable[[], None]) -> Reply:
    try:
        if isinstance(order, Inspection):
            return Reply("ran", descriptions={task: _describe(order, task, start) for task in order.tasks})
        _execute(order, start)
    except DoesNotFitError as error:
        return Reply("skipped", str(error))
    except (BenchError, OSError) as error:
        return Reply("failed", str(error), isinstance(error, InputError))
    except (Exception, SystemExit):
        return Reply("failed", traceback.format_exc().strip())
    return Reply("ran")


def _describe(order: Inspection, task: str, start: Callable[[], None]) -> Description | InputError:
    """A mistake in the suite's file is returned, and a fault in the import is raised."""
    from socialbench.method_files import ImportFailedError
    from socialbench.running.plan import Plan

    log, kept = logging.getLogger("socialbench"), BufferingHandler(sys.maxsize)
    log.setLevel(logging.INFO)
    log.addHandler(kept)
    start()
    try:
        plan = Plan.make(task, order.method, order.choices[0], order.protocol, 0, order.budget)
        variants = [
            Variant(varied.entrant.settings.model_dump(mode="json"), varied.changed, varied.is_tuned)
            for varied in (plan.varied(settings, 0) for settings in order.choices)
        ]
    except ImportFailedError:
        raise
    except InputError as error:
        # As a class of ours, since the suite could not unpickle one of the user's.
        kinds = MissingExtraError, OtherFamilyError, InputError
        return next(kind for kind in kinds if isinstance(error, kind))(str(error))
    entrant, code = plan.entrant, plan.entrant.code
    assert code
    return Description(
        entrant.name,
        entrant.digest,
        entrant.reusable,
        variants,
        code.file,
        sources=code.sources if code.file else {},
        reads=code.files_read(entrant.method) if code.file else [],
        notes=[record.getMessage() for record in kept.buffer],
    )


def _execute(order: Order, start: Callable[[], None]) -> None:
    # Imported here, so that the process is tied to its parent before the slow imports.
    from socialbench.running.plan import Plan
    from socialbench.running.runner import Run

    os.chdir(order.folder)
    dataset = _dataset(order.dataset, order.encoding, pickle.dumps(order.sent))
    start()
    plan = Plan.make(order.task, order.method, order.settings, order.protocol, order.seed, order.budget)
    run = Run(plan, dataset, order.results)
    for name, version in run.versions.items():
        if version != order.versions.get(name):
            raise RunError(f"the worker has {name} {version}, and the suite {order.versions.get(name)}.")
    for name, digest in run.slot.digests.items():
        if digest != order.digests[name]:
            what = "data" if name == "data" else f"code of the {name}"
            raise RunError(f"the worker has other {what} than the suite started with.")
    run.execute()


@lru_cache(maxsize=1)
def _dataset(dataset: str | Path, encoding: str | None, sent: bytes) -> "LoadedDataset":
    from socialbench.data.loading import load_dataset, received_dataset

    facts: dict[str, Any] | None = pickle.loads(sent)
    # The parent has read it too, and has said what there was to say.
    logging.disable(logging.WARNING)
    try:
        loaded = received_dataset(Path(dataset), **facts) if facts else load_dataset(dataset, encoding)
        loaded.read()
    finally:
        logging.disable(logging.NOTSET)
    return loaded


if __name__ == "__main__":
    main()
