"""The threads that decode and encode."""

from concurrent.futures import ThreadPoolExecutor

from joblib import cpu_count

_MAX_THREADS = 8


def thread_pool() -> ThreadPoolExecutor:
    """A thread for each core. A suite's worker counts only its share of them."""
    return ThreadPoolExecutor(min(cpu_count(), _MAX_THREADS))
