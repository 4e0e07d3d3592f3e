from socialbench.core.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeProblem

from .parts.graph import undirected
from .parts.label_aware import LabelAwareMethod
from .parts.walk_embedding import embed_walks


class LabelWalk(LabelAwareMethod):
    """deepwalk, with a training user's label put into the walks as a token after that user.

    Departures: those of deepwalk; and two embeddings are made, each with half the labels, so that the
    classifier is never fitted on users whose labels its embedding has seen.
    """

    def embed(self, problem: AttributeProblem, labels: Ints) -> Floats:
        return embed_walks(
            undirected(problem.network, self.settings.hops), self.settings, self.seed, tokens=labels
        )
