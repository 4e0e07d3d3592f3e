"""How often a 95% interval misses, and a paired test errs, with real methods on simulated users.

    python -m benchmarks.speed.coverage [TRIALS] [SIGNAL...]

The truth is a method's mean score over all trials: what it scores on a fresh sample of this size.
"""

import sys
from itertools import combinations
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import socialbench
from socialbench.evaluation.significance import Estimate, paired_interval
from socialbench.reporting.boards import estimate

METHODS = ("tfidf-svm", "onehot", "label-propagation")
_USERS, _WORDS, _VOCABULARY, _FOLLOWS = 300, 30, 1000, 4
_MAX_ERROR_RATE = 0.07


def simulated_users(signal: float, seed: int) -> socialbench.Corpus:
    """Labels are coin flips. A share `signal` of a user's words and follows is from their class."""
    random = np.random.RandomState(seed)
    label = random.randint(2, size=_USERS)
    words = random.randint(_VOCABULARY, size=(_USERS, _WORDS))
    words = np.where(random.rand(*words.shape) < signal, words // 2 * 2 + label[:, None], words)
    source = np.repeat(np.arange(_USERS), _FOLLOWS)
    alike = [random.choice(np.flatnonzero(label == label[user])) for user in source]
    target = np.where(random.rand(len(source)) < signal, alike, random.randint(_USERS, size=len(source)))
    return socialbench.Corpus(
        users=pd.DataFrame({"user_id": range(_USERS), "gender": np.array(["a", "b"])[label]}),
        posts=pd.DataFrame(
            {"user_id": range(_USERS), "text": [" ".join(f"w{n}" for n in row) for row in words]}
        ),
        follows=pd.DataFrame({"user_id": source, "follows_id": target}),
    )


def trial(signal: float, seed: int) -> tuple[list[Estimate], bool]:
    """Each method's estimate, and whether the board shows any method to be behind the first."""
    corpus = simulated_users(signal, seed)
    with TemporaryDirectory() as results:
        records = [socialbench.run("gender", method, corpus, results=results) for method in METHODS]
    (board,) = socialbench.rank(records)
    estimates = [result for record in records if (result := estimate([record], "macro_f1"))]
    return estimates, not all(row.tied_with_best for row in board.rows)


def report(name: str, scores: list[float], intervals: list[tuple[float, float] | None]) -> float:
    """Prints the share of misses, and the mean width over that of the scores' own central 95%."""
    truth, (low, high) = np.mean(scores), np.array(intervals).T
    missed = float(np.mean((truth < low) | (high < truth)))
    width = np.mean(high - low) / (2 * 1.96 * np.std(scores, ddof=1))
    print(f"  {name:34} truth {truth:6.3f}  missed {missed:5.1%}  width {width:.2f}", flush=True)
    return missed


def main(trials: int, signals: list[float]) -> bool:
    errors = []
    for signal in signals:
        print(f"signal {signal}, {trials} trials")
        boards, has_winner = zip(*(trial(signal, seed) for seed in range(trials)), strict=True)
        by_method = dict(zip(METHODS, zip(*boards, strict=True), strict=True))
        for name, runs in by_method.items():
            errors.append(report(name, [e.score for e in runs], [e.interval("macro_f1") for e in runs]))
        for first, second in combinations(METHODS, 2):
            pairs = list(zip(by_method[first], by_method[second], strict=True))
            differences = [a.score - b.score for a, b in pairs]
            errors.append(
                report(f"{first} - {second}", differences, [paired_interval(*pair) for pair in pairs])
            )
        if not signal:
            errors.append(float(np.mean(has_winner)))
            print(f"  boards with a false winner: {errors[-1]:.1%}")
    return max(errors) <= _MAX_ERROR_RATE


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 500
    sys.exit(not main(trials, list(map(float, sys.argv[2:])) or [0.0, 0.2]))
