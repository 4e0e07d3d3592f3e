"""How MomProfiling cuts a user's images, and groups a user's vectors into memory units."""

import math
from collections.abc import Sequence

import numpy as np

from socialbench.core.arrays import Floats, Ints, divide

from ....parts.encoders.images import ImageInfo, View

MAX_STRIPS = 16
"""Beside an icon, a photograph would otherwise become hundreds of slivers."""
_PRECISION = 1e-4


def cut_images(images: Sequence[tuple[str, ImageInfo]]) -> list[View]:
    """The paper's equations 2 and 3, after upright images are turned."""
    widths = [max(info.width, info.height) for _, info in images]
    narrowest, widest = min(widths, default=1), max(widths, default=1)
    views = []
    for (key, info), width in zip(images, widths, strict=True):
        # The ceiling of width over the harmonic mean, in integers so that equal widths are never cut.
        strips = min(-(-width * (narrowest + widest) // (2 * narrowest * widest)), MAX_STRIPS)
        views += [View(key, info.height > info.width, strip, strips) for strip in range(strips)]
    return views


def find_anchors(cosines: Floats, count: int) -> tuple[list[int], float]:
    """`count` posts whose pairwise cosines are below a threshold, and the lowest such that bisection finds.

    The search starts above 1, where even identical posts qualify.
    """
    count = min(count, len(cosines))
    low, high, anchors = -1.0, 1 + _PRECISION, list(range(count))
    while high - low > _PRECISION:
        middle = (low + high) / 2
        candidates = _dissimilar(cosines, middle, count)
        if len(candidates) == count:
            high, anchors = middle, candidates
        else:
            low = middle
    return anchors, high


def assign_units(vectors: Floats, posts: Ints, units: int) -> Ints:
    """Each vector's unit. `posts` numbers the vectors' posts from zero: an image's strips share a number."""
    sizes = np.bincount(posts)
    sums = (posts == np.arange(len(sizes))[:, None]).astype(float) @ vectors
    directions = divide(sums, np.linalg.norm(sums, axis=1, keepdims=True), 0.0)
    cosines = np.minimum(directions @ directions.T, 1)
    anchors, _ = find_anchors(cosines, units)
    room = (math.ceil(len(vectors) / units) - sizes[anchors]).tolist()
    unit_of = {anchor: unit for unit, anchor in enumerate(anchors)}
    # The closest pairs go first, so a full unit turns away the posts that are least like its anchor.
    for pair in np.argsort(-cosines[:, anchors], axis=None, kind="stable").tolist():
        post, unit = divmod(pair, len(anchors))
        if post not in unit_of and room[unit] > 0:
            unit_of[post] = unit
            room[unit] -= sizes[post]
    return np.array([unit_of[post] for post in posts], np.int64)


def _dissimilar(cosines: Floats, threshold: float, limit: int) -> list[int]:
    """Greedily take each post whose cosine with all those taken before is below the threshold."""
    taken: list[int] = []
    is_open = np.ones(len(cosines), bool)
    while len(taken) < limit and is_open.any():
        taken.append(int(is_open.argmax()))
        is_open &= cosines[taken[-1]] < threshold
        is_open[taken[-1]] = False
    return taken
