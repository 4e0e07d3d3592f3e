"""word2vec and doc2vec, from texts to scores on validation data, trained by our kernel and by gensim."""

import argparse
from functools import partial

import socialbench

from .measuring import empty_cache, timed

_RUNS = [("word2vec", {}), ("doc2vec", {}), ("doc2vec", {"model": "memory"})]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="gender")
    parser.add_argument("dataset", nargs="?", default="blog-adults")
    given = parser.parse_args()
    corpus = socialbench.load(given.dataset)
    with empty_cache() as folder:
        run = partial(socialbench.run, given.task, protocol={"evaluate": "valid"}, results=folder)
        # On other settings first, so that compiling is not timed.
        run("doc2vec", settings={"epochs": 1})
        print("method                library  seconds  macro_f1")
        for method, settings in _RUNS:
            for library in ("numba", "gensim"):
                record, seconds = timed(
                    partial(run, method, corpus, settings={**settings, "library": library})
                )
                name = " ".join([method, *settings.values()])
                print(f"{name:20}  {library:7}  {seconds:7.1f}  {record.score:8.4f}")


if __name__ == "__main__":
    main()
