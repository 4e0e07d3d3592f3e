"""One method of each family, on generated CSV files of two sizes, of which one is ten times the other."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from .measuring import empty_cache, run_on_folder

_RUNS = {"gender": "onehot", "interests": "vsm", "hashtag": "user-popular", "topic-rec": "overlap"}
# One start of K-means takes minutes at the larger size.
_SETTINGS = {"interests": {"starts": 1}}
_ROWS_PER_USER = 50
_SECONDS = 1_600_000_000, 1_700_000_000
_WORDS, _WORDS_PER_POST, _TAGS, _TOPICS, _ITEMS, _SHOWN = 50_000, 12, 2000, 10, 20_000, 5


def write_corpus(folder: Path, users: int, task: str) -> None:
    """Each user has a favourite topic, and each topic its own words, tags and items, with a long tail."""
    random = np.random.default_rng(0)
    user = np.repeat(np.arange(users), _ROWS_PER_USER)
    size = len(user)

    def drawn(topic: np.ndarray, count: int) -> np.ndarray:
        rank = ((count // _TOPICS) ** random.random(size)).astype(int) - 1
        return np.asarray(
            rank * _TOPICS + np.where(random.random(size) < 0.3, topic, random.integers(_TOPICS, size=size))
        )

    if task == "topic-rec":
        item, impression = random.integers(_ITEMS, size=size), np.arange(size) // _SHOWN
        clicked = random.random(size) < np.where(item % _TOPICS == user % _TOPICS, 0.5, 0.1)
        time = random.integers(*_SECONDS, size // _SHOWN)[impression]
        shown = {
            "impression_id": impression,
            "user_id": user,
            "item_id": item,
            "clicked": clicked,
            "time": time,
        }
        items = {"item_id": np.arange(_ITEMS), "title": "a title", "topics": np.arange(_ITEMS) % _TOPICS}
        pd.DataFrame(shown).to_csv(folder / "impressions.csv", index=False)
        pd.DataFrame(items).to_csv(folder / "items.csv", index=False)
        return
    topic = np.where(random.random(size) < 0.2, user % _TOPICS, random.integers(_TOPICS, size=size))
    words = pd.Series(["".join(random.choice([*"bcdfghklmnprstvaeiou"], 7)) for _ in range(_WORDS)])
    text = words.take(drawn(topic, _WORDS)).reset_index(drop=True)
    for _ in range(1, _WORDS_PER_POST):
        text += " " + words.take(drawn(topic, _WORDS)).reset_index(drop=True)
    posts = {"user_id": user, "text": text, "time": random.integers(*_SECONDS, size), "category": topic}
    pd.DataFrame(posts | {"tags": drawn(topic, _TAGS)}).to_csv(folder / "posts.csv", index=False)
    labels = {"user_id": np.arange(users), "gender": np.arange(users) % 2}
    pd.DataFrame(labels).to_csv(folder / "users.csv", index=False)


def measure(task: str, users: int) -> tuple[float, float, float, float]:
    """Seconds in all and in the method, the system's own count of peak gigabytes, and the score."""
    with empty_cache() as folder:
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_corpus, Path(folder), users, task).result()
        record, seconds, peak = run_on_folder(task, _RUNS[task], folder, **_SETTINGS.get(task, {}))
    return seconds, record["seconds"], peak, record["metrics"][record["metric"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(_RUNS))
    parser.add_argument("--users", type=int, default=100_000, help="of the larger corpus")
    options = parser.parse_args()
    print("task       method          users       rows  seconds  in method  peak GB  score (simulated)")
    for task in options.tasks:
        measure(task, 200)  # So that compiling is not timed.
        figures = []
        for users in (options.users // 10, options.users):
            figures.append(measure(task, users))
            sizes = f"{task:10} {_RUNS[task]:13} {users:7,} {users * _ROWS_PER_USER:10,}"
            print(sizes, "{:8.1f} {:10.1f} {:8.2f} {:6.3f}".format(*figures[-1]), flush=True)
        whole, method, memory, _ = np.divide(figures[1], figures[0])
        print(f"{whole:.1f} times the time, {method:.1f} in the method, and {memory:.1f} the memory")


if __name__ == "__main__":
    main()
