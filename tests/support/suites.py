"""Suites of a method that fails on request, and `bench` as a process of its own."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

import socialbench
from support.corpora import small_tables
from support.files import save_folder

FICKLE = """import ctypes, os, subprocess, sys, time
from pathlib import Path

import numpy as np
import socialbench


class Fickle(socialbench.HashtagMethod):
    class Options(socialbench.Settings):
        act: str = ""
        signals: str = ""

    settings: Options
    reads = ()

    def fit(self, problem):
        act, signals = self.settings.act, Path(self.settings.signals)
        print("some output")
        if act == "raise":
            raise KeyError("lost")
        if act == "crash":
            ctypes.string_at(0)
        if act == "exit":
            os._exit(3)
        if act == "hang":
            # In native code, with the interpreter's lock held.
            ctypes.PyDLL(None).sleep(600)
        if act == "swell":
            self.ballast = np.ones(2**27)
            time.sleep(60)
        if act == "wait":
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(200)"])
            (signals / f"{os.getpid()}.started").touch()
            while not (signals / "go").exists():
                time.sleep(0.05)
        self.uses = problem.train_tags.sum(axis=0)

    def score(self, queries):
        return np.tile(self.uses, (len(queries), 1))
"""


def write_suite(*acts, seeds=(0,), more="", dataset=None):
    """`popular`, then the fickle method with each act, then `user-popular`. The data is tiny unless named."""
    Path("fickle.py").write_text(FICKLE)
    dataset = dataset or save_folder("tiny", small_tables()).name
    start = f'[[run]]\ntasks = ["hashtag"]\ndatasets = ["{dataset}"]\nmethods = '
    fickle = (
        f"['fickle.py']\nseeds = {list(seeds)}\nsettings.signals = '{Path.cwd()}'\ngrid.act = {list(acts)}"
    )
    Path("suite.toml").write_text(f"{start}['popular']\n{start}{fickle}\n{more}\n{start}['user-popular']\n")
    return "suite.toml"


def start(*arguments, module="socialbench", **environment):
    with Path(f"log-{time.monotonic_ns()}").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            stdout=log,
            stderr=log,
            cwd=environment.pop("cwd", None),
            env=os.environ | environment,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and passes that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    process.log = Path(log.name).resolve()
    return process


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def waiting_run():
    """The process of the run that waits for a file named go."""
    path = until(lambda: next(Path().glob("*.started"), None))
    path.unlink()
    return psutil.Process(int(path.stem))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def predictions(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.parquet")}


MIXED = """
[[run]]
tasks = ["gender", "region"]
datasets = ["demo"]
methods = ["onehot"]
protocol = { folds = 2 }
[[run]]
tasks = ["interests", "hashtag", "topic-rec"]
datasets = ["demo"]
methods = ["vsm", "knn", "overlap"]
[[run]]
tasks = ["region"]
datasets = ["demo"]
methods = ["deepwalk"]
settings = { walks = 2, c = 1, prior = 0 }
[[run]]
tasks = ["hashtag"]
datasets = ["demo", "mine"]
methods = ["naive-bayes"]
tune = 3
"""


def statuses(suite, **options):
    return [outcome.status for outcome in socialbench.run_suite(suite, **options)]
