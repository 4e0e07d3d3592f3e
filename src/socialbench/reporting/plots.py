"""The geometry of the HTML page's plots. Positions are percentages of the plot's width or height."""

import math
from dataclasses import dataclass
from itertools import count
from typing import Self

from socialbench.reporting.boards import Board, Row

_MIN_SECONDS = 0.01
_MAX_TICKS = 7
# About what a label of two digits covers.
_LABEL_WIDTH, _LABEL_HEIGHT = 5, 5


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def of_scores(cls, board: Board) -> Self:
        """From one round number to another, around every interval."""
        values = [x for row in board.rows for x in (row.score, *(row.interval or ())) if x is not None]
        low, high = min(values, default=0), max(values, default=1)
        magnitude = int(math.log10(max(-low, high, 1)))
        steps = (factor * 10.0**power for power in count(magnitude - 3) for factor in (1, 2, 5))
        step = next(size for size in steps if math.ceil(high / size) - math.floor(low / size) <= _MAX_TICKS)
        first = math.floor(low / step)
        ticks = [round(step * tick, 6) for tick in range(first, max(math.ceil(high / step), first + 1) + 1)]
        return cls(ticks)

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Point:
    row: Row
    x: float
    y: float
    is_efficient: bool
    """No other method is both as quick and better."""
    is_labelled: bool
    """False where its label would cover that of a better method."""


@dataclass(frozen=True)
class Scatter:
    """Score against the logarithm of time."""

    ticks: list[tuple[float, str]]
    points: list[Point]

    @classmethod
    def of(cls, board: Board, scores: Axis) -> Self | None:
        timed = [
            (row, math.log10(max(row.seconds, _MIN_SECONDS)), row.score)
            for row in board.rows
            if row.seconds is not None and row.score is not None
        ]
        if len(timed) < 2:
            return None
        low = math.floor(min(time for _, time, _ in timed))
        high = max(math.ceil(max(time for _, time, _ in timed)), low + 1)
        times = Axis(list(map(float, range(low, high + 1))))
        points: list[Point] = []
        for row, time, score in timed:
            x, y = times.place(time), round(100 - scores.place(score), 2)
            is_beaten = any(other <= time and better > score for _, other, better in timed)
            near = (
                abs(point.x - x) < _LABEL_WIDTH and abs(point.y - y) < _LABEL_HEIGHT
                for point in points
                if point.is_labelled
            )
            points.append(Point(row, x, y, not is_beaten, not any(near)))
        return cls([(times.place(tick), f"{10**tick:,g}") for tick in times.ticks], points)
