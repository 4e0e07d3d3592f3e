"""`bench run region deepwalk` on generated graphs of one and ten million edges, read from CSV files."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from .measuring import empty_cache, run_on_folder

_COMMUNITIES = 4
_LABELLED = 5000
_DEGREE = 10


def write_graph(folder: Path, nodes: int) -> None:
    """Everyone follows ten others, mostly in their own community, and a few are followed by very many."""
    random = np.random.default_rng(0)
    source = np.repeat(np.arange(nodes), _DEGREE)
    rank = (random.random(len(source)) ** 2 * (nodes // _COMMUNITIES)).astype(int)
    community = np.where(random.random(len(source)) < 0.4, source, random.integers(nodes, size=len(source)))
    target = rank * _COMMUNITIES + community % _COMMUNITIES
    pd.DataFrame({"user_id": source, "follows_id": target}).to_csv(folder / "follows.csv", index=False)
    users = random.choice(nodes, min(nodes, _LABELLED), replace=False)
    pd.DataFrame({"user_id": users, "region": users % _COMMUNITIES}).to_csv(folder / "users.csv", index=False)


def measure(nodes: int, threads: int) -> tuple[float, float, float, float]:
    """Seconds in all and in the method, the system's own count of peak gigabytes, and accuracy."""
    with empty_cache() as folder:
        write_graph(Path(folder), nodes)
        record, seconds, peak = run_on_folder("region", "deepwalk", folder, threads=threads, hops="none")
        return seconds, record["seconds"], peak, record["metrics"]["accuracy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000, help="of the larger graph")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    measure(1000, options.threads)  # So that compiling is not timed.
    print("    nodes       edges  seconds  in method  peak GB  accuracy (simulated)")
    times = []
    for nodes in (options.nodes // 10, options.nodes):
        whole, method, peak, accuracy = measure(nodes, options.threads)
        sizes = f"{nodes:9,}  {nodes * _DEGREE:10,}"
        print(f"{sizes}  {whole:7.1f}  {method:9.1f}  {peak:7.2f}  {accuracy:8.3f}", flush=True)
        times.append((whole, method))
    whole, method = np.divide(times[1], times[0])
    print(f"Ten times the edges took {whole:.1f} times as long, and {method:.1f} in the method")


if __name__ == "__main__":
    main()
