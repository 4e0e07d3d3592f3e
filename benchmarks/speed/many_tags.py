"""`bench run hashtag pitf` on a million generated posts with 50,000 tags, read from a CSV file."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from .measuring import bench, empty_cache

_TAGS, _POSTS_A_USER, _POSTS_AN_ITEM = 50_000, 20, 5


def write_posts(folder: Path, posts: int) -> None:
    """A post has one of its user's three tags, one of its item's three, and any one tag."""
    random = np.random.default_rng(0)
    owners, tags = {}, [random.integers(_TAGS, size=posts)]
    for column, count in (("user_id", posts // _POSTS_A_USER), ("item_id", posts // _POSTS_AN_ITEM)):
        owners[column] = random.integers(count, size=posts)
        own = (random.random((count, 3)) ** 3 * _TAGS).astype(int)
        tags.append(own[owners[column], random.integers(3, size=posts)])
    cells = [f"t{a}|t{b}|t{c}" for a, b, c in zip(*tags, strict=True)]
    pd.DataFrame(owners | {"tags": cells}).to_csv(folder / "posts.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=10, help="memory does not depend on them")
    options = parser.parse_args()
    with empty_cache() as folder:
        write_posts(Path(folder), options.posts)
        arguments = ["--dataset", folder, "--results", folder, "--set", f"epochs={options.epochs}", "--json"]
        printed, seconds, peak = bench("run", "hashtag", "pitf", *arguments)
    record = json.loads(printed)
    print(
        f"{options.posts:,} posts, {record['aggregates']['tags']:,} tags, {record['counts']['test']:,} ranked"
    )
    print(f"{seconds:.0f} s, {record['seconds']:.0f} of them in the method; peak {peak:.2f} GB")
    print(f"f1@5 {record['metrics']['f1@5']:.3f} (simulated)")


if __name__ == "__main__":
    main()
