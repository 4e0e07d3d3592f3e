from socialbench.problems.attributes import AttributeProblem

from ..parts.citations import DEEPWALK, USER_REPRESENTATIONS
from ..parts.logistic import Features, LogisticSettings, RepresentationMethod
from ..parts.walk_embedding import WalkSettings, deepwalk_vectors


class DeepWalkSettings(WalkSettings, LogisticSettings):
    pass


class DeepWalk(RepresentationMethod):
    """Vectors learnt by word2vec from uniform random walks on the undirected graph, under logistic
    regression. Weights are not used, and an isolated user gets zeros.

    Departures: the default is skip-gram with negative sampling, which scores better than the source's
    model=cbow with hierarchical softmax. In skip-gram, pairs share a pool of negatives, and a user's
    vector is the mean of its input vector and its centred output vector. Node frequencies are taken from
    the degrees, frequent nodes are not subsampled, and a step's size is capped. The classifier may restore
    part of the class sizes, which prior=0 forbids.
    """

    settings: DeepWalkSettings
    citation = f"{DEEPWALK} As used by {USER_REPRESENTATIONS}"
    transductive = True

    def represent(self, problem: AttributeProblem) -> Features:
        return deepwalk_vectors(problem.network, self.settings, self.seed)
