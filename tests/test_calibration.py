"""A score is a probability, and the class is chosen apart from it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import socialbench
from helpers import entry_named, predictions_of, small_models
from socialbench import Corpus, RunError

RARE = 0.12


@pytest.fixture(scope="module")
def skewed():
    """The first 500 users have labels. Words and follows say something, and far from all."""
    random = np.random.RandomState(0)
    is_rare = np.arange(1500) % 25 < 3
    words = random.randint(300, size=(1500, 30))
    words = np.where(is_rare[:, None] & (random.rand(1500, 30) < 0.12), words % 40, words)
    source = np.arange(1500).repeat(6)
    alike = [random.choice(np.flatnonzero(is_rare == is_rare[user])) for user in source]
    target = np.where(random.rand(len(source)) < 0.2, alike, random.randint(1500, size=len(source)))
    gender = np.where(is_rare, "female", "male")
    corpus = Corpus(
        users=pd.DataFrame({"user_id": range(1500), "gender": [*gender[:500], *[""] * 1000]}),
        posts=pd.DataFrame(
            {"user_id": range(1500), "text": [" ".join(f"w{n}" for n in row) for row in words]}
        ),
        follows=pd.DataFrame({"user_id": source, "follows_id": target}),
    )
    return corpus, is_rare[500:]


NAMES = [
    "tfidf-svm",
    "onehot",
    "neighbours",
    "label-propagation",
    "deepwalk-label-walk",
    "stacking",
    "textcnn",
    "fusion",
]


@pytest.mark.parametrize(
    "method", [*NAMES, LinearSVC(), LogisticRegression(class_weight="balanced")], ids=str
)
def test_scores_are_calibrated_where_a_class_is_rare(skewed, method):
    corpus, is_rare = skewed
    settings = small_models(entry_named("gender", method)) if method in NAMES else {}
    settings |= {"walks": 4} if method == "deepwalk-label-walk" else {}
    scores = socialbench.predict("gender", method, corpus, settings=settings)["score:female"]
    assert scores.mean() == pytest.approx(RARE, abs=0.03)
    assert np.mean((scores - is_rare) ** 2) < RARE * (1 - RARE) + 0.003


@pytest.mark.parametrize(("women", "men"), [(15, 15), (0, 10)])
def test_a_validation_part_with_other_shares_does_not_move_the_scores(skewed, women, men):
    tables = skewed[0].tables
    users = tables["users"]
    place = users.groupby("gender").cumcount()
    is_valid = place < users.gender.map({"female": women, "male": men})
    corpus = Corpus(**tables | {"users": users.assign(split=np.where(is_valid, "valid", "train"))})
    assert socialbench.predict("gender", "onehot", corpus)["score:female"].mean() == pytest.approx(
        RARE, abs=0.05
    )


def test_a_user_with_no_input_gets_the_class_shares(skewed):
    tables = skewed[0].tables
    answers = socialbench.predict("gender", "tfidf-svm", Corpus(**tables | {"posts": tables["posts"][:-50]}))
    assert answers["score:female"][answers.no_input].tolist() == pytest.approx([RARE] * 50)


def test_the_class_is_chosen_for_macro_f1_and_changes_no_probability(skewed):
    corpus, is_rare = skewed
    equal, likeliest = (
        socialbench.predict("gender", "neighbours", corpus, settings={"prior": n}) for n in (0, 1)
    )
    assert equal["score:female"].equals(likeliest["score:female"])
    assert (equal.predicted == "female").sum() > 2 * (equal["score:female"] > 0.5).sum()
    assert (
        f1_score(is_rare, equal.predicted == "female")
        > f1_score(is_rare, likeliest.predicted == "female") + 0.1
    )


def test_label_propagation_does_not_lose_the_rare_class(skewed):
    corpus, is_rare = skewed
    predicted = socialbench.predict("gender", "label-propagation", corpus).predicted == "female"
    assert f1_score(is_rare, predicted, average="macro") > 0.6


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


@pytest.mark.parametrize("true_tag", "abcd")
def test_a_tie_favours_no_tag_by_its_name(true_tag):
    posts = pd.DataFrame({"tags": [*"abcd", *true_tag * 1000], "split": ["train"] * 4 + ["test"] * 1000})
    record = socialbench.run("hashtag", "popular", Corpus(posts=posts))
    assert record.metrics["mrr@10"] == pytest.approx((1 + 1 / 2 + 1 / 3 + 1 / 4) / 4, abs=0.03)


def test_a_loss_above_one_keeps_its_interval():
    record = socialbench.run(
        "gender", type("Sure", (Constant,), {"answer": (0.999, 0.001)}), users_of((50, 50))
    )
    low, high = record.intervals["log_loss"]
    assert 1 < low < record.metrics["log_loss"] < high


def test_weights_that_are_none_fail_the_run():
    with pytest.raises(RunError, match="decision_weights"):
        socialbench.run("gender", type("Odd", (Constant,), {"decision_weights": [1, -1]}), users_of((9, 9)))


def test_a_runs_own_predictions_score_the_same_from_a_file(skewed):
    record = socialbench.run("gender", "label-propagation", skewed[0])
    table = predictions_of(record)
    assert ((table.predicted == "female") != (table["score:female"] > 0.5)).any()
    assert socialbench.score("gender", record.predictions, skewed[0], name="again").metrics == record.metrics
