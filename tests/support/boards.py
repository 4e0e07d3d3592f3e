"""A leaderboard whose names need escaping in every format."""

import socialbench
from socialbench import Corpus
from support.corpora import small_tables

AWKWARD_NAMES = [
    "=1+1",
    "<script>alert(1)</script>",
    "a_b&c",
    '"><img src=x onerror=alert(1)>',
    "[a](b) *c* _d_ `e` | f",
    r"100% $x$ #1 \input{x} ~^ -- λ≥Ω",
]


def awkward_board():
    """Such names as those of methods, of the dataset and of its classes."""
    tables = small_tables()
    tables["users"]["gender"] = AWKWARD_NAMES[1:3] * 20
    record = socialbench.run("gender", "majority", Corpus(name=" ".join(AWKWARD_NAMES), **tables))
    return socialbench.rank(record.model_copy(update={"method": name}) for name in AWKWARD_NAMES)
