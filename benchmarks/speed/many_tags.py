"""`bench run hashtag pitf` on a million generated posts with 50,000 tags, read from a CSV file."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from .measuring import empty_cache, run_on_folder

_TAGS, _POSTS_PER_USER, _POSTS_PER_ITEM = 50_000, 20, 5


def write_posts(folder: Path, posts: int) -> None:
    """A post has one of its user's three tags, one of its item's three, and any one tag."""
    random = np.random.default_rng(0)
    owners, tags = {}, [random.integers(_TAGS, size=posts)]
    for column, count in (("user_id", posts // _POSTS_PER_USER), ("item_id", posts // _POSTS_PER_ITEM)):
        owners[column] = random.integers(count, size=posts)
        habits = (random.random((count, 3)) ** 3 * _TAGS).astype(int)
        tags.append(habits[owners[column], random.integers(3, size=posts)])
    cells = [f"t{a}|t{b}|t{c}" for a, b, c in zip(*tags, strict=True)]
    pd.DataFrame(owners | {"tags": cells}).to_csv(folder / "posts.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=10, help="memory does not depend on them")
    options = parser.parse_args()
    with empty_cache() as folder:
        write_posts(Path(folder), options.posts)
        record, seconds, peak = run_on_folder("hashtag", "pitf", folder, epochs=options.epochs)
    print(
        f"{options.posts:,} posts, {record['aggregates']['tags']:,} tags, {record['counts']['test']:,} ranked"
    )
    print(f"{seconds:.0f} s, {record['seconds']:.0f} of them in the method; peak {peak:.2f} GB")
    print(f"f1@5 {record['metrics']['f1@5']:.3f} (simulated)")


if __name__ == "__main__":
    main()
