"""The follow graph as the graph methods read it: undirected."""

from pydantic import Field
from scipy.sparse import diags_array

from socialbench.arrays import Sparse
from socialbench.digests import digest_arrays
from socialbench.problems.attributes import Network
from socialbench.settings import Settings

from .sharing import per_network


class GraphSettings(Settings):
    hops: int | None = Field(default=None, ge=0)
    """Keep only the graph within this many steps of the labelled users. The source keeps two."""
    threads: int = Field(default=1, ge=1, le=1024)
    """More threads are faster, but only one repeats exactly."""


@per_network
def undirected(network: Network, hops: int | None = None) -> Sparse:
    """Users who follow each other are joined once, by the greater weight."""
    graph: Sparse = network.follows.maximum(network.follows.T).tocsr()
    if hops is not None:
        near = network.labelled
        for _ in range(min(hops, len(network))):
            near = near | (graph @ near > 0)
        keep = diags_array(near.astype(float))
        graph = (keep @ graph @ keep).tocsr()
        graph.eliminate_zeros()
    graph.sort_indices()
    return graph


def digest_graph(graph: Sparse) -> str:
    return digest_arrays([graph.indptr, graph.indices, graph.data])
