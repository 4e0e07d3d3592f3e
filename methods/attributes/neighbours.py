import numpy as np

from socialbench.problems.attributes import AttributeProblem

from .parts.graph import undirected
from .parts.logistic import Features, RepresentationMethod


class Neighbours(RepresentationMethod):
    """One feature for each user that a user follows or is followed by, under logistic regression.
    Weights are not used. With label-propagation, this is the baseline to beat on graphs.
    """

    transductive = True

    def represent(self, problem: AttributeProblem) -> Features:
        graph = undirected(problem.network)
        return graph[:, np.unique(graph[problem.train].indices)].sign()
