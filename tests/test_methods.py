"""Each method's own mechanism, on worked examples."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.feature_extraction.text import CountVectorizer
from socialbench.methods.parts.kernels.ngrams import count_ngrams
from socialbench.methods.parts.presence import presence_block

import socialbench
from helpers import entry_named, predictions_of, prepare, small_tables, trainer_for
from socialbench import Corpus
from socialbench.arrays import Ragged


@pytest.mark.parametrize("seed", range(5))
def test_ngram_counts_equal_scikit_learns(seed):
    random = np.random.RandomState(seed)
    documents = ["".join(random.choice(list("abcdefg猫|"), random.randint(2000))) for _ in range(20)] + [""]
    symbols = np.array([-1 if char == "|" else ord(char) for char in "".join(documents)])
    ours = count_ngrams(Ragged(symbols, np.cumsum([0, *map(len, documents)])), 3, 5)
    vectoriser = CountVectorizer(analyzer="char", ngram_range=(3, 5))
    theirs = vectoriser.fit_transform(documents)[
        :, ["|" not in gram for gram in vectoriser.get_feature_names_out()]
    ]
    # Equal products of rows mean equal counts, whatever the order of the columns.
    assert np.array_equal((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray())


def two_class_corpus(first, second, names=("", "")):
    users = pd.DataFrame({"user_id": range(40), "gender": ["f", "m"] * 20, "name": list(names) * 20})
    return Corpus(users=users, posts=pd.DataFrame({"user_id": range(40), "text": [first, second] * 20}))


@pytest.mark.parametrize(
    "corpus",
    [
        two_class_corpus("same 猫", "same 狗"),
        two_class_corpus("same :)", "same [捂脸]"),
        two_class_corpus("same http://a.org/1", "same http://b.org/1"),
        two_class_corpus("same", "same", names=("红", "刚")),
    ],
)
def test_onehot_reads_words_emoticons_link_hosts_and_names(corpus):
    assert socialbench.run("gender", "onehot", corpus).score == 1


def test_onehot_keeps_the_words_that_chi_square_ranks_best():
    problem, _ = prepare("gender", two_class_corpus("a a b c z", "a b c")).folds[0]
    words = presence_block(problem, "words", 1)
    assert words[problem.train].toarray().ravel().tolist() == (problem.labels == 0).tolist()


@pytest.mark.parametrize("texts", [("dog bites man", "man bites dog"), ("hey!!!", "hey???")])
def test_tfidf_svm_sees_the_order_and_the_characters_that_onehot_does_not(texts):
    corpus = two_class_corpus(*texts)
    assert socialbench.run("gender", "tfidf-svm", corpus).score == 1
    assert socialbench.run("gender", "onehot", corpus).metrics["auc"] == 0.5


def test_tfidf_svm_probabilities_are_calibrated():
    record = socialbench.run("region", "tfidf-svm")
    confidence = predictions_of(record).filter(like="score:").max(axis=1).mean()
    assert confidence == pytest.approx(record.metrics["accuracy"], abs=0.05)


@pytest.mark.parametrize("method", ["majority", "onehot", "tfidf-svm"])
def test_a_class_of_one_user_and_text_without_words_are_no_obstacle(method):
    tables = small_tables()
    tables["users"].loc[[0, 20], "gender"] = "only in the test", "only once"
    tables["posts"]["text"] = "!"
    assert socialbench.run("gender", method, Corpus(**tables)).counts["test"] == 10


def test_vsm_finds_planted_topics_and_their_words():
    posts = pd.DataFrame(
        {"text": ["the violin piano", "我们的足球 裁判"] * 20, "category": ["music", "sport"] * 20}
    )
    record = socialbench.run("interests", "vsm", Corpus(posts=posts))
    words = {cluster["name"]: set(cluster["words"]) for cluster in record.aggregates["clusters"]}
    assert record.score == pytest.approx(1)
    assert words == {"music": {"violin", "piano"}, "sport": {"足球", "裁判"}}


@pytest.mark.parametrize(
    ("method", "order"),
    [("popular", "pqbui"), ("user-popular", "ubpqi"), ("item-popular", "ibpqu"), ("popular-mix", "buipq")],
)
def test_tag_counts_rank_as_worked_out_and_ties_go_to_the_popular_tag(method, order):
    uses = [("me", "", "u", 3), ("me", "", "b", 2), ("", "it", "i", 3), ("", "it", "b", 2)]
    uses += [("", "", "p", 9), ("", "", "q", 8), ("", "", "b", 1), ("", "", "u", 1)]
    rows = [(user, item, tag, "train") for user, item, tag, times in uses for _ in range(times)]
    posts = pd.DataFrame([*rows, ("me", "it", "b", "test")], columns=["user_id", "item_id", "tags", "split"])
    assert "".join(predictions_of(socialbench.run("hashtag", method, Corpus(posts=posts))).tags[0]) == order


def test_the_click_rate_is_smoothed_towards_the_overall_rate():
    impressions = pd.DataFrame(
        {
            "user_id": range(7),
            "item_id": list("aabbabc"),
            "clicked": [1, 0, 0, 0, 1, 0, 0],
            "split": ["train"] * 4 + ["test"] * 3,
        }
    )
    record = socialbench.run(
        "topic-rec", "popular", Corpus(impressions=impressions), settings={"smoothing": 2}
    )
    # Calibration then moves the log-odds along one line.
    found = logit(predictions_of(record).set_index("item_id").score[[*"abc"]].to_numpy())
    smoothed = logit([1.5 / 4, 0.5 / 4, 0.25])
    assert np.corrcoef(found, smoothed)[0, 1] > 0.9999


def test_overlap_needs_ancestors_where_only_they_are_shared():
    topics = pd.DataFrame(
        {
            "topic_id": ["a", "b", "a1", "a2", "b1", "b2", "a11", "b11"],
            "parent_id": ["", "", "a", "a", "b", "b", "a1", "b1"],
        }
    ).assign(name="")
    users = np.arange(60)
    shown = [(user, item, item == "ab"[user % 2], user) for user in users for item in "ab"]
    experiment = prepare(
        "topic-rec",
        Corpus(
            topics=topics,
            items=pd.DataFrame({"item_id": ["a", "b"], "title": "", "topics": ["a11", "b11"]}),
            user_topics=pd.DataFrame({"user_id": users, "topic_id": ["a2", "b2"] * 30}),
            impressions=pd.DataFrame(shown, columns=["user_id", "item_id", "clicked", "time"]),
        ),
    )
    for ancestors, auc in ((True, 1), (False, 0.5)):
        trainer = trainer_for(entry_named("topic-rec", "overlap"), ancestors=ancestors)
        assert experiment.evaluate(experiment.predict(trainer)).metrics["auc"] == auc
