from .parts.factorisation import Factorisation, FactorSettings, Penalty
from .parts.kernels.bpr import PAIRWISE


class PitfSettings(FactorSettings):
    penalty: Penalty = 5e-3


class Pitf(Factorisation):
    """Pairwise interaction tensor factorisation: a user-tag product plus an item-tag product, trained by BPR.
    A new user or item gets the mean factors, and if both are new, tags rank by popularity.

    Departures: negatives are drawn adaptively (Rendle and Freudenthaler 2014), the rate falls to zero, and a
    post's user and item take one step for all its pairs of tags.
    """

    settings: PitfSettings
    kind, start = PAIRWISE, 0.0
