"""What is known of a metric besides its formula."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    lowest: float
    highest: float
    bias: float = 0.0
    """The most that noise adds to it on average, times the root of the number of units."""


_SHARES = (
    "accuracy", "balanced_accuracy", "auc", "group_auc", "f1", "micro_f1", "macro_f1", "weighted_f1",
    "macro_precision", "macro_recall", "nmi", "word_diversity", "precision", "recall", "mrr", "map", "ndcg",
    "coverage", "diversity", "head_recall", "long_tail_recall", "own_tag_recall", "new_tag_recall",
)  # fmt: skip
_METRICS = {
    **dict.fromkeys(_SHARES, Metric(0, 1)),
    "ari": Metric(-0.5, 1),
    "npmi": Metric(-1, 1),
    "novelty": Metric(0, math.inf),
    "likes": Metric(0, math.inf),
    "interest_error": Metric(0, 1),
    "log_loss": Metric(0, math.inf),
    "brier": Metric(0, 2),
    # Each of ten bins adds the size of its own noise.
    "ece": Metric(0, 1, bias=1.3),
}


def find_metric(name: str) -> Metric:
    """Whatever its cutoff, as in f1@5. One that is not declared has no bounds."""
    return _METRICS.get(name.partition("@")[0], Metric(-math.inf, math.inf))
