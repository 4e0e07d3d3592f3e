"""tfidf-svm on pan17-es, from texts to scores, beside scikit-learn's own vectorisers and SVM.

Our time is the whole of `socialbench.run`, calibration and bootstrap included. The peer fits one SVM.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import socialbench

from .measuring import empty_cache, timed


def with_scikit_learn(corpus: socialbench.Corpus, task: str, c: float) -> float:
    users, posts = corpus.tables["users"].set_index("user_id"), corpus.tables["posts"]
    texts: pd.Series[str] = posts.groupby("user_id")["text"].agg("\n".join).reindex(users.index)
    vectoriser = partial(TfidfVectorizer, sublinear_tf=True, min_df=2, dtype=np.float32)
    features = make_union(vectoriser(ngram_range=(1, 2)), vectoriser(analyzer="char", ngram_range=(3, 5)))
    train = users["split"] == "train"
    model = make_pipeline(features, LinearSVC(C=c, class_weight="balanced")).fit(
        texts[train], users[task][train]
    )
    return float(model.score(texts[~train], users[task][~train]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", choices=["gender", "region"], default="gender")
    task = parser.parse_args().task
    corpus, demo = socialbench.load("pan17-es"), socialbench.load("demo")
    with empty_cache() as folder:
        # On other data first, so that compiling is not timed.
        socialbench.run(task, "tfidf-svm", demo, results=folder)
        record, ours = timed(lambda: socialbench.run(task, "tfidf-svm", corpus, results=folder))
    accuracy, theirs = timed(lambda: with_scikit_learn(corpus, task, record.settings["c"]))
    print(f"{task:12}  seconds  accuracy")
    print(f"socialbench   {ours:7.1f}  {record.metrics['accuracy']:8.4f}")
    print(f"scikit-learn  {theirs:7.1f}  {accuracy:8.4f}")
    print(f"socialbench is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
