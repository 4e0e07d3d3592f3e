"""How soon pitf reaches a validation F1@5 of 0.36 on bibsonomy, with adaptive and with uniform negatives."""

from itertools import product

import socialbench

from .measuring import empty_cache

_TARGET = 0.36
_EPOCHS = (5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320)
# Each sampler gets the same grid, which holds the best values found for either.
_RATES, _PENALTIES = (0.1, 0.2), (1e-3, 5e-3)
_SEEDS = (0, 1, 2)


def main() -> None:
    corpus = socialbench.load("bibsonomy")
    protocol = {"evaluate": "valid", "holdout": "latest-per-user"}
    with empty_cache() as folder:

        def run(seed: int, **settings: object) -> tuple[float, float]:
            record = socialbench.run(
                "hashtag", "pitf", corpus, settings=settings, protocol=protocol, seed=seed, results=folder
            )
            return record.score or 0.0, record.seconds

        def soonest(sampling: str) -> float:
            """The rate falls to zero over a run, so each budget is a run of its own."""
            for epochs, rate, penalty in product(_EPOCHS, _RATES, _PENALTIES):
                runs = []
                for seed in _SEEDS:
                    runs.append(run(seed, sampling=sampling, epochs=epochs, rate=rate, penalty=penalty))
                    if runs[0][0] < _TARGET - 0.005:
                        break
                score, seconds = (sum(column) / len(runs) for column in zip(*runs, strict=True))
                if score >= _TARGET:
                    print(
                        f"{sampling:9} {epochs:6} {rate:5} {penalty:8} {score:6.4f} {seconds:8.2f}",
                        flush=True,
                    )
                    return seconds
            raise SystemExit(f"{sampling} sampling did not reach {_TARGET}.")

        run(0, epochs=2)  # So that compiling is not timed.
        print("sampling  epochs  rate  penalty   F1@5  seconds (means of three seeds)")
        adaptive, uniform = soonest("adaptive"), soonest("uniform")
        print(f"Adaptive sampling got there {uniform / adaptive:.1f} times as soon")


if __name__ == "__main__":
    main()
