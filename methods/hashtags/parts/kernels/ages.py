"""Searches and sums over slices of `times`, each of which is sorted and has its own moment `now`."""

import numpy as np

from socialbench.core.arrays import Floats, Ints

from ....parts.kernels.compiled import kernel


@kernel
def nearest_run(times: Floats, starts: Ints, stops: Ints, now: Floats, counts: Ints) -> Ints:
    """Where each slice's `counts` times that are nearest to its moment start."""
    firsts = np.empty_like(starts)
    for row in range(len(starts)):
        low, high = starts[row], stops[row] - counts[row]
        while low < high:
            middle = (low + high) // 2
            if now[row] - times[middle] > times[middle + counts[row]] - now[row]:
                low = middle + 1
            else:
                high = middle
        firsts[row] = low
    return firsts


@kernel
def power_law_sums(
    times: Floats, cumulative: Floats, starts: Ints, stops: Ints, now: Floats, spread: Floats, decay: float
) -> Floats:
    """Each slice's sum of (|now - time| + 1) ** -decay. `cumulative` has the sum of the times before each.

    Times whose distances differ by at most the share `spread` count at their mean, as in Barnes-Hut.
    """
    sums = np.zeros(len(starts))
    for row in range(len(starts)):
        first, stop, ratio = starts[row], stops[row], 1 + spread[row]
        while first < stop:
            time, end = times[first], first + 1
            limit = now[row] + (time - now[row]) * (ratio if time > now[row] else 1 / ratio)
            if ratio > 1 and end < stop and times[end] <= limit:
                end += np.searchsorted(times[end:stop], limit, side="right")
                # Clipped, since long sums are rounded.
                time = min(max((cumulative[end] - cumulative[first]) / (end - first), time), times[end - 1])
            sums[row] += (end - first) * (abs(now[row] - time) + 1) ** -decay
            first = end
    return sums
