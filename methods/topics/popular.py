from typing import Annotated

import numpy as np
from pydantic import Field

from socialbench.core.arrays import Floats
from socialbench.core.settings import Search, Settings
from socialbench.problems.topics import Candidates, TopicMethod, TopicProblem

from .parts.calibration import platt_scaling


class PopularSettings(Settings):
    smoothing: Annotated[float, Search(0.5, 200, log=True)] = Field(default=10.0, gt=0)
    """Each item counts as shown this many more times, at the overall click rate."""


class Popular(TopicMethod):
    """Gives every user the item's smoothed click rate in training. A new item gets the overall rate.

    The rates are calibrated on how well an item's other rows predict each of its training rows.
    """

    settings: PopularSettings

    def fit(self, problem: TopicProblem) -> None:
        items, smoothing = len(problem.knowledge.titles), self.settings.smoothing
        item, clicked, overall = problem.train.item, problem.clicked, problem.clicked.mean()
        clicks = np.bincount(item, clicked, items) + smoothing * overall
        views = np.bincount(item, minlength=items)
        left_out = (clicks[item] - clicked) / (views[item] - 1 + smoothing)
        self._rates = platt_scaling(left_out, clicked, overall)(clicks / (views + smoothing))

    def score(self, queries: Candidates) -> Floats:
        return self._rates[queries.item]
