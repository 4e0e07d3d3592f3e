"""What the scripts share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from socialbench import Corpus, registry
from socialbench.core.arrays import Floats, Ints

_Result = TypeVar("_Result")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    """Wall time, with BLAS on one thread for everyone."""
    with threadpool_limits(1):
        start = time.perf_counter()
        return work(), time.perf_counter() - start


class Cost(NamedTuple):
    printed: str
    seconds: float
    gigabytes: float
    """The system's own count of the peak."""
    cpu_seconds: float


def cost(*arguments: str, python: str = sys.executable) -> Cost:
    """Of a new Python process, with BLAS on one thread."""
    command, start = [python, "-P", *arguments], time.perf_counter()
    environment = os.environ | _ONE_THREAD
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Cost(printed, time.perf_counter() - start, peak, usage.ru_utime + usage.ru_stime)


def bench(*arguments: str) -> tuple[str, float, float]:
    """What the command printed, its seconds, and its peak gigabytes."""
    return cost("-m", "socialbench", *arguments)[:3]


def run_on_folder(task: str, method: str, folder: str, **settings: object) -> tuple[Any, float, float]:
    """`bench run` on a corpus folder, which takes the results too: the record, seconds and peak gigabytes."""
    changes = [f"--set={name}={value}" for name, value in settings.items()]
    folders = "--dataset", folder, "--results", folder
    printed, seconds, peak = bench("run", task, method, "--json", *folders, *changes)
    return json.loads(printed), seconds, peak


@contextmanager
def empty_cache() -> Iterator[str]:
    """Only compiled code is left from earlier runs, since numba keeps that beside the source."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, SOCIALBENCH_CACHE=folder):
        yield folder


def our_vectors(method: str, edges: Ints, **settings: object) -> Floats:
    """From an array of edges to a vector for each node, by the path that `bench run` takes."""
    nodes = np.arange(edges.max() + 1)
    # A task needs labels to make a problem. These say nothing, and a label-free method never reads them.
    users = pd.DataFrame({"user_id": nodes, "region": nodes % 2})
    corpus = Corpus(users=users, follows=pd.DataFrame(edges, columns=["user_id", "follows_id"]))
    entry = registry.find_task("region")
    task, embedder = registry.load_task(entry), registry.load_method(registry.find_method(entry, method))
    experiment: Any = task(task.protocol_type()()).prepare(corpus)
    instance: Any = embedder(embedder.settings_type().parse(settings, "setting"), 0)
    with empty_cache():
        vectors: Floats = instance.represent(experiment.folds[0][0])
    positions = np.concatenate([queries for _, queries in experiment.folds])
    return vectors.take(positions[np.argsort(experiment.rows.ids["user_id"].astype(int))], axis=0)
