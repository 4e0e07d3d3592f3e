from .parts.factorisation import Epochs, FactorCount, Factorisation, FactorSettings
from .parts.kernels.bpr import TUCKER


class TuckerSettings(FactorSettings):
    factors: FactorCount = 32
    epochs: Epochs = 60


class Tucker(Factorisation):
    """The Tucker decomposition: a learnt core weighs every product of a user's, an item's and a tag's factor,
    so time grows with the cube of the factors. It is trained as pitf is, with the same departures and
    fallbacks, and starts as canonical does.
    """

    settings: TuckerSettings
    kind = TUCKER
