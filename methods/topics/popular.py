from typing import Annotated

import numpy as np
from pydantic import Field

from socialbench.arrays import Floats
from socialbench.problems.topics import Candidates, TopicMethod, TopicProblem
from socialbench.settings import Search, Settings


class PopularSettings(Settings):
    smoothing: Annotated[float, Search(0.5, 200, log=True)] = Field(default=10.0, gt=0)
    """Each item counts as shown this many more times, at the overall click rate."""


class Popular(TopicMethod):
    """Gives every user the item's smoothed click rate in training. A new item gets the overall rate."""

    settings: PopularSettings

    def fit(self, problem: TopicProblem) -> None:
        items, smoothing = len(problem.knowledge.titles), self.settings.smoothing
        clicks = np.bincount(problem.train.item, problem.clicked, items)
        shown = np.bincount(problem.train.item, minlength=items)
        self._rates: Floats = (clicks + smoothing * problem.clicked.mean()) / (shown + smoothing)

    def score(self, queries: Candidates) -> Floats:
        return self._rates[queries.item]
