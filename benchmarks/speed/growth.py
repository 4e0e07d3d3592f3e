"""Commands on a generated, skewed corpus of two sizes, of which one is ten times the other.

Ten times the data should cost at most twelve times the time and the memory.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from socialbench import registry

from .measuring import cost, empty_cache
from .skewed_corpus import POSTS_PER_USER, write_corpus

_TASKS = {"region": "onehot", "interests": "vsm", "hashtag": "user-popular", "topic-rec": "overlap"}
_SMALLEST = 100
_LACKING = {"images", "videos or images", "given tags"}


def commands(extras: bool) -> list[str]:
    """Every method that the corpus fits, and then the other commands that read data."""
    runs = [
        f"run {task} {method.name}"
        for task in _TASKS
        for method in registry.methods(registry.find_task(task).family)
        if not _LACKING & {*method.needs} and (extras or not method.extra)
    ]
    predictions = [f"predict {task} {method}" for task, method in _TASKS.items()]
    return [*runs, *predictions, *(f"audit {task}" for task in _TASKS), "data import"]


def measure(command: str, corpus: Path) -> tuple[float, float]:
    """CPU seconds and peak gigabytes, with nothing cached."""
    with empty_cache() as scratch:
        dataset = "--dataset", str(corpus)
        options = {
            "run": (*dataset, "--results", scratch),
            "predict": (*dataset, "--output", f"{scratch}/answers.parquet"),
            "audit": dataset,
            "data": (str(corpus), "--output", f"{scratch}/imported"),
        }
        spent = cost("-m", "socialbench", *command.split(), *options[command.split()[0]])
    return spent.cpu_seconds, spent.gigabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help="such as 'run region fusion'; by default, all")
    parser.add_argument("--users", type=int, default=5000, help="of the larger corpus")
    parser.add_argument("--extras", action="store_true", help="the methods that need an extra too")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpora = {
            users: Path(scratch, str(users)) for users in (_SMALLEST, options.users // 10, options.users)
        }
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            for users, folder in corpora.items():
                folder.mkdir()
                pool.submit(write_corpus, folder, users).result()
        print(f"The larger corpus has {options.users * POSTS_PER_USER:,} posts and as many candidates.\n")
        print("| Command | CPU seconds | Ratio | Peak GB | Ratio |\n" + "|---" * 5 + "|")
        for command in options.commands or commands(options.extras):
            # The first run is there so that compiling is not timed.
            *_, (short, small), (long, large) = (measure(command, folder) for folder in corpora.values())
            print(
                f"| `{command}` | {short:.1f} and {long:.1f} | {long / short:.1f} "
                f"| {small:.2f} and {large:.2f} | {large / small:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
