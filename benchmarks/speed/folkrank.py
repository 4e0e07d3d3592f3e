"""folkrank on bibsonomy's validation posts, beside one networkx PageRank for each."""

from typing import Any

import networkx as nx
import numpy as np

import socialbench
from socialbench import registry
from socialbench.core.arrays import Floats
from socialbench.methods.hashtags.folkrank import FolkRank, FolkRankSettings, folksonomy

from .measuring import timed

_PEER_QUERIES = 30


def main() -> None:
    task = registry.load_task(registry.find_task("hashtag"))
    protocol = task.protocol_type().parse({"evaluate": "valid", "holdout": "latest-per-user"}, "option")
    experiment: Any = task(protocol).prepare(socialbench.load("bibsonomy"))
    problem, queries, tags = experiment.problem, experiment.queries, len(experiment.problem.tags)
    method = FolkRank(FolkRankSettings(), 0)

    def ours() -> Floats:
        method.fit(problem)
        scores: Floats = method.score(queries)
        return scores

    scores, seconds = timed(ours)
    graph = nx.from_scipy_sparse_array(folksonomy(problem))
    extras = method.extra_preference(queries.take(np.arange(_PEER_QUERIES))).T

    def pagerank(preference: Floats) -> Floats:
        weights = nx.pagerank(graph, method.settings.damping, dict(enumerate(preference.tolist())), tol=1e-8)
        return np.array([weights[tag] for tag in range(tags)])

    without = pagerank(method.uniform)
    theirs, peer_seconds = timed(lambda: [pagerank(method.uniform + extra) - without for extra in extras])
    shared = [
        len(set(np.argsort(-a)[:5]) & set(np.argsort(-b)[:5])) / 5
        for a, b in zip(scores, theirs, strict=False)
    ]
    per_query, peer_per_query = seconds / len(queries), peer_seconds / _PEER_QUERIES
    print(f"socialbench  {1000 * per_query:7.2f} ms a query, over {len(queries)}, with building the graph")
    print(f"networkx     {1000 * peer_per_query:7.2f} ms a query, over {_PEER_QUERIES}, from a built graph")
    print(f"{peer_per_query / per_query:.0f} times as fast; the top five tags agree on {np.mean(shared):.1%}")


if __name__ == "__main__":
    main()
