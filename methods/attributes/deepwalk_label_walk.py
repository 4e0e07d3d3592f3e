from socialbench.core.arrays import Floats, Ints
from socialbench.problems.attributes import AttributeProblem

from .parts.label_aware import LabelAwareMethod
from .parts.walk_embedding import label_aware_vectors


class LabelWalk(LabelAwareMethod):
    """deepwalk, with a training user's label put into the walks as a token after that user.

    Departures: those of deepwalk; in skip-gram, the walks with labels follow deepwalk's own, which all folds
    share; and two embeddings are made, each with half the labels, so that the classifier is never fitted on
    users whose labels its embedding has seen.
    """

    def embed(self, problem: AttributeProblem, labels: Ints, seed: int) -> Floats:
        return label_aware_vectors(problem.network, self.settings, seed, tokens=labels)
