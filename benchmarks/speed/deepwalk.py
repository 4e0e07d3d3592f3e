"""DeepWalk on BlogCatalog, from edges to vectors, beside gensim and fastnode2vec."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from fastnode2vec import Graph, Node2Vec
from gensim.models import Word2Vec
from scipy.sparse import csr_array

from socialbench.core.arrays import Floats, Ints

from .blogcatalog import PAPER_SETTINGS, f1_scores, load
from .measuring import our_vectors, timed


def with_gensim(edges: Ints, walks: int, length: int, window: int, dimensions: int, threads: int) -> Floats:
    """gensim has no walks of its own, so it gets fast ones: all of them step together in NumPy."""
    random, nodes = np.random.default_rng(0), edges.max() + 1
    graph = csr_array((np.ones(2 * len(edges)), (edges.ravel(), edges[:, ::-1].ravel())))
    steps = [np.concatenate([random.permutation(nodes) for _ in range(walks)])]
    for _ in range(length - 1):
        steps.append(graph.indices[random.integers(graph.indptr[steps[-1]], graph.indptr[steps[-1] + 1])])
    names = np.arange(nodes).astype(str).astype(object)
    sentences = names[np.column_stack(steps)].tolist()
    model = Word2Vec(
        sentences, vector_size=dimensions, window=window, sg=1, min_count=0, epochs=1, workers=threads
    )
    return np.asarray(model.wv[list(names)])


def with_fastnode2vec(
    edges: Ints, walks: int, length: int, window: int, dimensions: int, threads: int
) -> Floats:
    graph = Graph(edges.astype(str).tolist(), directed=False, weighted=False, verbose=False)
    model = Node2Vec(graph, dim=dimensions, walk_length=length, window=window, workers=threads, seed=0)
    model.train(epochs=walks, verbose=False)
    return np.asarray(model.wv[list(map(str, range(edges.max() + 1)))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--walks", type=int, default=PAPER_SETTINGS["walks"])
    settings = PAPER_SETTINGS | vars(parser.parse_args())
    edges, labels = load()
    libraries: dict[str, Callable[..., Floats]] = {
        "socialbench": partial(our_vectors, "deepwalk"),
        "gensim": with_gensim,
        "fastnode2vec": with_fastnode2vec,
    }
    print(settings, "\nlibrary       seconds  micro-F1  macro-F1  (50% labelled)")
    seconds = {}
    for name, embed in libraries.items():
        # On a small ring first, so that nobody is timed compiling.
        embed(np.column_stack([np.arange(20), np.roll(np.arange(20), 1)]), **settings)
        vectors, seconds[name] = timed(partial(embed, edges, **settings))
        micro, macro = f1_scores(vectors, labels, 0.5)
        print(f"{name:12}  {seconds[name]:7.1f}  {micro:8.3f}  {macro:8.3f}", flush=True)
    ours = seconds.pop("socialbench")
    print(f"socialbench is {min(seconds.values()) / ours:.1f} times as fast as the faster peer")


if __name__ == "__main__":
    main()
