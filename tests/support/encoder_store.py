"""Filling an encoder's store. A spawned process can import this module, and no test file."""

import time

import numpy as np

from socialbench.methods.parts.encoders.cache import EncoderCache

KEYS = [str(number) for number in range(2000)]


def fill(stop_at=None, pause=0.0):
    """Ask for every key, check the answers, and return the keys that had to be computed."""
    computed = []

    def compute(missing):
        for start in range(0, len(missing), 100):
            if start == stop_at:
                raise KeyboardInterrupt
            time.sleep(pause)
            some = missing[start : start + 100]
            computed.extend(some)
            yield some, np.array([[float(key)] * 8 for key in some]), 1.0

    found = EncoderCache("test").get(KEYS + KEYS[:5], compute)
    assert [row[7] for row in found] == [*range(2000), *range(5)]
    return computed


def fill_together(barrier, counts):
    barrier.wait()
    counts.put(len(fill(pause=0.02)))
