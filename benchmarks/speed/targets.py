"""The speed targets in one table: each piece of work beside its peer, with both sides' scores.

Both sides are timed in this run, in CPU seconds on one thread, with nothing cached but compiled code. Some
rows' peer is an earlier socialbench, and they need --before, the Python of an environment that has it.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import pandas as pd

import socialbench

from .measuring import cost, empty_cache


class Side(NamedTuple):
    seconds: float
    score: float


class Target(NamedTuple):
    work: str
    peer: str
    speed: float
    """How many times as fast as the peer it should be."""
    measure: Callable[[], tuple[Side, Side]]


def run(*arguments: str, python: str = sys.executable) -> Side:
    with empty_cache() as folder:
        _fetch(arguments, python)
        spent = cost("-m", "socialbench", "run", *arguments, "--json", "--results", folder, python=python)
    record = json.loads(spent.printed)
    return Side(spent.cpu_seconds, record["metrics"][record["metric"]])


def _fetch(arguments: tuple[str, ...], python: str) -> None:
    """So that downloading and converting a public dataset is not timed."""
    if not Path(dataset := arguments[arguments.index("--dataset") + 1]).is_dir():
        cost("-m", "socialbench", "data", "fetch", dataset, python=python)


def suite(name: str, python: str = sys.executable) -> Side:
    """As after an install, so that it compiles too. The score is the mean of the runs' main metrics."""
    with empty_cache() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=f"{folder}/numba"):
        spent = cost("-m", "socialbench", "suite", name, "--results", f"{folder}/results", python=python)
        scores = [record.score for record in socialbench.load_records(f"{folder}/results")]
    return Side(spent.cpu_seconds, fmean(score for score in scores if score is not None))


def beside_script(task: str, method: str, dataset: str, script: str, times: int = 1) -> tuple[Side, Side]:
    """On the dataset as CSV files. Each repeat of the posts has other authors, and another order of words."""
    tables = socialbench.load(dataset).tables
    posts = tables["posts"]
    repeats = [
        posts.assign(user_id=posts["user_id"] + f"-{n}", text=posts["text"].map(partial(_rotated, places=n)))
        for n in range(1, times)
    ]
    with empty_cache() as folder:
        pd.concat([posts, *repeats]).to_csv(Path(folder, "posts.csv"), index=False)
        if "users" in tables:
            tables["users"].to_csv(Path(folder, "users.csv"), index=False)
        theirs = cost(str(Path(__file__).with_name("plain_scripts.py")), script, folder)
        return run(task, method, "--dataset", folder), Side(theirs.cpu_seconds, float(theirs.printed))


def _rotated(text: str, places: int) -> str:
    words = text.split()
    return " ".join(words[places:] + words[:places])


def beside_gensim(method: str) -> tuple[Side, Side]:
    arguments = "gender", method, "--dataset", "blog-adults"
    return run(*arguments), run(*arguments, "--set", "library=gensim")


def beside_sentence_transformers(dataset: str, model: str) -> tuple[Side, Side]:
    """The score is the mean cosine with the peer's vectors."""
    # Imported here, since it needs torch.
    from .sentences import compare

    ours, theirs, cosine, _ = compare(dataset, model)
    return Side(ours, cosine), Side(theirs, 1.0)


def beside_before(measure: Callable[..., Side], before: str, *arguments: str) -> tuple[Side, Side]:
    return measure(*arguments), measure(*arguments, python=before)


def targets(before: str | None) -> list[Target]:
    scripts = [
        (0.8, "hashtag", "user-popular", "pan17-es", "user_popular", 1),
        (1.5, "hashtag", "user-popular", "pan17-es", "user_popular", 10),
        (2.0, "gender", "onehot", "pan17-es", "bag_of_words", 1),
        (1.5, "interests", "vsm", "nlpcc2017", "tfidf_kmeans", 1),
    ]
    rows = [
        Target(
            f"`{task} {method}`, `{dataset}` as CSV" + f", {times} times over" * (times > 1),
            "script",
            speed,
            partial(beside_script, task, method, dataset, script, times),
        )
        for speed, task, method, dataset, script, times in scripts
    ]
    rows += [
        Target(f"`gender {method}`, `blog-adults`", "gensim", 3, partial(beside_gensim, method))
        for method in ("word2vec", "doc2vec")
    ]
    rows += [
        Target(
            f"Sentence encoding, `{dataset}`",
            "sentence-transformers",
            3,
            partial(beside_sentence_transformers, dataset, model),
        )
        for dataset, model in (("huffpost", "english"), ("pan17-es", "multilingual"))
    ]
    if not before:
        return rows
    methods = {
        ("topic-rec", "wikispeedia"): {"fm": 8, "deepfm": 8, "wide-deep": 8, "hkn": 4, "dkn": 4},
        ("hashtag", "pan17-es"): dict.fromkeys(
            ("svm", "fusion", "self-attention", "cnn-attention", "amnn"), 5
        ),
    }
    rows += [
        Target(
            f"`{task} {method}`, `{dataset}`",
            "before",
            speed,
            partial(beside_before, run, before, task, method, "--dataset", dataset),
        )
        for (task, dataset), speeds in methods.items()
        for method, speed in speeds.items()
    ]
    return rows + [
        Target(
            f"`bench suite {name}`, first run", "before", speed, partial(beside_before, suite, before, name)
        )
        for name, speed in (("quick", 2), ("reference", 3))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows that have any of these")
    parser.add_argument("--before", metavar="PYTHON")
    options = parser.parse_args()
    print("| Work | Seconds | Score | Peer | Its seconds | Its score | Speed | Target |\n" + "|---" * 8 + "|")
    for work, peer, speed, measure in targets(options.before):
        if not options.words or any(word in work for word in options.words):
            ours, theirs = measure()
            ratio = theirs.seconds / ours.seconds
            print(
                f"| {work} | {ours.seconds:.1f} | {ours.score:.3f} | {peer} | {theirs.seconds:.1f} "
                f"| {theirs.score:.3f} | {ratio:.2f} | {speed:g}{', missed' * (ratio < speed)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
