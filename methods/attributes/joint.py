from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Ints
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem

from .parts.label_aware import LabelAwareMethod, LabelLossSettings, label_loss_vectors
from .parts.logistic import Features, scaler
from .parts.presence import PresenceSettings, presence


class JointSettings(LabelLossSettings, PresenceSettings):
    graph_weight: Annotated[float, Search(0.05, 2, log=True)] = Field(default=0.3, gt=0)
    """The length of the graph vector, where that of the text features is one."""


class Joint(LabelAwareMethod):
    """The features of onehot, joined to the vector of deepwalk-label-loss, under logistic regression.

    Departures: those of its two parts. The source does not say which of its label-aware vectors it joins,
    or at what scale.
    """

    settings: JointSettings
    input_kinds = ("text", "names", "follows")

    def embed(self, problem: AttributeProblem, labels: Ints) -> Floats:
        return label_loss_vectors(problem, labels, self.settings, self.seed)

    def represent(self, problem: AttributeProblem, vectors: Floats) -> Features:
        text = presence(problem, self.settings.words)
        graph = self.settings.graph_weight * scaler(vectors, problem.train)(np.arange(len(vectors)))
        return hstack([normalize(text) if text.shape[1] else text, csr_array(graph)], format="csr")
