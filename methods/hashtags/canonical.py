from .parts.factorisation import Factorisation
from .parts.kernels.bpr import CANONICAL


class Canonical(Factorisation):
    """The canonical decomposition: the sum over factors of user times item times tag. It is trained as pitf
    is, with the same departures and fallbacks, but its user and item factors start above zero.
    """

    kind = CANONICAL
