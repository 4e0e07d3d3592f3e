import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, RunError
from support.corpora import RARE, skewed_corpus


def test_a_user_with_no_input_gets_the_class_shares():
    tables = skewed_corpus()[0].tables
    answers = socialbench.predict("gender", "tfidf-svm", Corpus(**tables | {"posts": tables["posts"][:-50]}))
    assert answers["score:female"][answers.no_input].tolist() == pytest.approx([RARE] * 50)


def users_of(sizes, **columns):
    gender = np.repeat(["a", "b"], sizes)
    return Corpus(users=pd.DataFrame({"user_id": range(len(gender)), "gender": gender} | columns))


@pytest.mark.parametrize("sizes", [(53, 53), (53, 54), (54, 53), (51, 53), (50, 50)])
def test_majority_names_one_class_however_the_folds_round(sizes):
    record = socialbench.run("gender", "majority", users_of(sizes))
    assert record.metrics["accuracy"] == pytest.approx(max(sizes) / sum(sizes))
    assert record.score == pytest.approx(1 / 3, abs=0.005)


class Constant(socialbench.AttributeMethod):
    answer = (0.5, 0.5)

    def fit(self, problem):
        pass

    def score(self, queries):
        return np.tile(self.answer, (len(queries), 1))


@pytest.mark.parametrize("sizes", [(900, 100), (100, 900)])
def test_a_tie_favours_no_class_by_its_name(sizes):
    assert socialbench.run("gender", Constant, users_of(sizes)).metrics["accuracy"] == pytest.approx(
        0.5, abs=0.05
    )


def test_a_loss_above_one_keeps_its_interval():
    record = socialbench.run(
        "gender", type("Sure", (Constant,), {"answer": (0.999, 0.001)}), users_of((50, 50))
    )
    low, high = record.intervals["log_loss"]
    assert 1 < low < record.metrics["log_loss"] < high


def test_weights_that_are_none_fail_the_run():
    with pytest.raises(RunError, match="decision_weights"):
        socialbench.run("gender", type("Odd", (Constant,), {"decision_weights": [1, -1]}), users_of((9, 9)))
