"""The DeepWalk paper's BlogCatalog table. It exits 1 if a micro-F1 is more than 0.015 from the paper's."""

import io
import sys
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.sparse import triu
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from socialbench.core.arrays import Bools, Floats, Ints
from socialbench.data.dataset import Source
from socialbench.data.sources.download import source_files

from .measuring import our_vectors, timed

PAPER_SETTINGS = {"walks": 80, "length": 40, "window": 10, "dimensions": 128}
_PAPER_SCORES = {0.1: (0.360, 0.213), 0.5: (0.410, 0.273), 0.9: (0.420, 0.289)}
_TOLERANCE = 0.015
_REPEATS = 10
_FILE = "example_graphs/blogcatalog.mat"
_SOURCE = Source(
    "phanein/deepwalk",
    "6e6dff245e4692e9bea47e9017c1034e51afbf29",
    (_FILE,),
    "49b3c22d337f6358f3d998bc3bd7730e2b66535d19ff15a38e6507c383ae4cc9",
)


def load() -> tuple[Ints, Bools]:
    """The edges, and nodes by labels."""
    file: Any = io.BytesIO(source_files("blogcatalog", _SOURCE)[_FILE])
    matrices = loadmat(file, spmatrix=False)
    edges = np.column_stack(triu(matrices["network"]).nonzero()).astype(np.int64)
    return edges, matrices["group"].toarray() > 0


def f1_scores(vectors: Floats, labels: Bools, share: float) -> tuple[float, float]:
    """Micro- and macro-F1 as in the paper: one against the rest, each node told its number of labels."""
    scores = []
    for seed in range(_REPEATS):
        train, test = np.split(
            np.random.RandomState(seed).permutation(len(labels)), [int(share * len(labels))]
        )
        margins = np.full(labels[test].shape, -np.inf)
        for label in np.flatnonzero(labels[train].any(axis=0)):
            model = LogisticRegression(solver="liblinear").fit(vectors[train], labels[train, label])
            margins[:, label] = model.decision_function(vectors[test])
        predicted = np.argsort(np.argsort(-margins)) < labels[test].sum(axis=1, keepdims=True)
        scores.append(
            [f1_score(labels[test], predicted, average=mean, zero_division=0) for mean in ("micro", "macro")]
        )
    micro, macro = np.mean(scores, axis=0)
    return float(micro), float(macro)


def main() -> int:
    edges, labels = load()
    vectors, seconds = timed(lambda: our_vectors("deepwalk", edges, **PAPER_SETTINGS))
    print(f"{len(labels):,} nodes and {len(edges):,} edges, embedded in {seconds:.1f} s")
    print("labelled  micro-F1  paper  macro-F1  paper")
    gaps = []
    for share, (paper_micro, paper_macro) in _PAPER_SCORES.items():
        micro, macro = f1_scores(vectors, labels, share)
        print(f"{share:8.0%}  {micro:8.3f}  {paper_micro:.3f}  {macro:8.3f}  {paper_macro:.3f}")
        gaps.append(abs(micro - paper_micro))
    return int(max(gaps) > _TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
