"""Running requests in another process, so that a crash, a hang or a glut of memory ends one run alone."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

import socialbench
from socialbench.core.display import printable
from socialbench.suites.executors.child import STARTED
from socialbench.suites.messages import InspectRequest, Reply, RunRequest

_POLL_SECONDS = 0.05
_MOST_LEFT_GIGABYTES = 0.5
_LINES_KEPT = 30
_DUMPED_LINES_KEPT = 8
_LONGEST_LINE = 2000
_ONE_THREAD = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS",
)  # fmt: skip


class Worker:
    """One process serves many requests, since starting it and reading its data take seconds. It is
    replaced after a failure and after a user's own code, which may have left it in any state.
    """

    def __init__(self, cores: int) -> None:
        """`cores` is its share of the machine, for the steps that use several."""
        self._cores, self._has_extra = cores, False
        self._child: _Child | None = None

    def run(self, request: RunRequest | InspectRequest, is_cancelled: Callable[[], bool]) -> Reply:
        # Memory that an earlier run left behind must not count against this one.
        is_unfit = request.limits.gigabytes or request.has_extra != self._has_extra
        if self._child and (is_unfit or self._child.process.poll() is not None):
            self.close()
        self._has_extra = request.has_extra
        self._child = self._child or _Child(self._cores)
        reply = self._child.ask(request, is_cancelled)
        has_leaked = self._child.gigabytes() > self._child.fresh_gigabytes + _MOST_LEFT_GIGABYTES
        if reply.status == "failed" or request.is_user_code or has_leaked:
            self.close()
        return reply

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()


class _Child:
    def __init__(self, cores: int) -> None:
        # A script may have put this socialbench on its own path.
        paths = [str(Path(socialbench.__file__).parent.parent), os.environ.get("PYTHONPATH", "")]
        is_installed = Path(paths[0]).name.endswith("-packages")
        environment = dict.fromkeys(_ONE_THREAD, "1") | {
            "LOKY_MAX_CPU_COUNT": str(cores),
            "PYTHONHASHSEED": "0",
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "PYTHONPATH": os.pathsep.join(filter(None, paths[is_installed:])),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-Pu", "-m", "socialbench.suites.executors.child", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            start_new_session=True,
        )
        self.fresh_gigabytes = 0.0
        self._answers: queue.SimpleQueue[Reply | str] = queue.SimpleQueue()
        self._printed: deque[str] = deque(maxlen=_LINES_KEPT)
        self._relay = threading.Thread(target=self._pass_on, args=(self.process.stderr,), daemon=True)
        self._relay.start()
        threading.Thread(target=self._listen, args=(self.process.stdout,), daemon=True).start()

    def ask(self, request: RunRequest | InspectRequest, is_cancelled: Callable[[], bool]) -> Reply:
        self._printed.clear()
        assert self.process.stdin
        with suppress(OSError):
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
        limits, start = request.limits, None
        while not is_cancelled():
            with suppress(queue.Empty):
                answer = self._answers.get(timeout=_POLL_SECONDS)
                if answer != STARTED:
                    assert isinstance(answer, Reply)
                    return answer
                start = time.monotonic()
                self.fresh_gigabytes = self.fresh_gigabytes or self.gigabytes()
            if self.process.poll() is not None:
                return Reply("failed", self._exit_message())
            if limits.seconds and start and time.monotonic() - start > limits.seconds:
                return Reply("failed", f"it passed the time limit of {limits.seconds:g} seconds.")
            if limits.gigabytes and self._is_over(limits.gigabytes):
                return Reply("failed", f"it passed the memory limit of {limits.gigabytes:g} GB.")
        return Reply("failed", "it was cancelled.")

    def kill(self) -> None:
        for process in self._process_tree() if self.process.poll() is None else ():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            # What a crashed run has started is no longer its child.
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._relay.join(1)
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()

    def _process_tree(self) -> list[psutil.Process]:
        try:
            process = psutil.Process(self.process.pid)
            return [process, *process.children(recursive=True)]
        except psutil.Error:
            return []

    def _is_over(self, gigabytes: float) -> bool:
        """Forked children share pages. Counting those once is slower, so it only confirms."""
        return self.gigabytes() > gigabytes and self.gigabytes(shared_once=True) > gigabytes

    def gigabytes(self, shared_once: bool = False) -> float:
        resident = 0
        for process in self._process_tree():
            with suppress(psutil.Error):
                memory = process.memory_full_info() if shared_once else process.memory_info()
                resident += getattr(memory, "pss", memory.rss)
        return resident / 2**30

    def _exit_message(self) -> str:
        self._relay.join(1)
        code = self.process.returncode
        names = {-sign.value: sign.name for sign in signal.Signals}
        how = f"was ended by {names[code]}" if code in names else f"exited with code {code}"
        hint = ", as happens when the machine runs out of memory" if names.get(code) == "SIGKILL" else ""
        return "\n".join([f"its process {how}{hint}.", *self._printed])

    def _listen(self, answers: IO[bytes]) -> None:
        with answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(answers))

    def _pass_on(self, printed: IO[bytes]) -> None:
        """The dump of a crash is kept for its cause, and only as far as its innermost frames."""
        dumped = 0
        with printed:
            while content := printed.readline(_LONGEST_LINE):
                line = printable(content.decode(errors="replace").rstrip().rpartition("\r")[2], keep="\t")
                dumped += bool(dumped or line.startswith("Fatal Python error"))
                if line and dumped <= _DUMPED_LINES_KEPT:
                    self._printed.append(line)
                if line and not dumped:
                    with suppress(OSError, ValueError):
                        print(line, file=sys.stderr)
