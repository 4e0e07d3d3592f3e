"""The follow graph as a list of edges, some of which were drawn from posts, as mentions are."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Ints, Sparse


@dataclass(frozen=True, eq=False)
class Edges:
    """Parallel arrays. An edge is listed once for each post that it was drawn from."""

    source: Ints
    target: Ints
    weight: Floats
    post: Ints
    """That post's position, or -1 if the edge stands whichever posts are held out."""

    def of_posts(self, rows: Ints) -> Self:
        """Drops the edges that come from other posts than these, and numbers these anew."""
        place = np.full(max(self.post.max(initial=0), rows.max(initial=0)) + 2, -1)
        place[rows] = np.arange(len(rows))
        kept = (self.post < 0) | (place[self.post] >= 0)
        return type(self)(self.source[kept], self.target[kept], self.weight[kept], place[self.post[kept]])

    def matrix(self, users: int) -> Sparse:
        """A pair that is listed twice is one edge, with the greater weight."""
        heaviest = np.argsort(-self.weight, kind="stable")
        edges = heaviest[np.unique((self.source * users + self.target)[heaviest], return_index=True)[1]]
        edges = edges[self.weight[edges] > 0]
        return csr_array((self.weight[edges], (self.source[edges], self.target[edges])), shape=(users, users))
