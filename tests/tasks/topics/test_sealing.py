"""No held-out click reaches a method through a history."""

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, RunError, TopicMethod
from support.corpora import with_tables
from support.harness import prepare


def clicks_corpus(**columns):
    """One user, who in impression n clicks item n and passes over item x."""
    rows = [(item, item != "x", number) for number in range(10) for item in (str(number), "x")]
    impressions = pd.DataFrame(rows, columns=["item_id", "clicked", "impression_id"]).assign(
        user_id="u", **columns
    )
    items = pd.DataFrame({"item_id": [*"0123456789xs"], "title": [*"0123456789xs"]})
    return Corpus(
        impressions=impressions, items=items, history=pd.DataFrame({"user_id": ["u"], "item_id": ["s"]})
    )


def histories(problem, candidates):
    """By the impression's own clicked item, the titles in its history."""
    titles = problem.knowledge.titles
    return {
        titles[item]: "".join(titles[candidates.histories[impression]])
        for item, impression in zip(candidates.item, candidates.impression, strict=True)
        if titles[item] != "x"
    }


def test_a_history_is_the_clicks_before_it():
    experiment = prepare("topic-rec", clicks_corpus(time=lambda frame: frame.impression_id), history=9)
    problem = experiment.problem
    assert histories(problem, problem.train) == {str(n): "s" + "0123456789"[:n] for n in range(8)}
    assert histories(problem, experiment.queries) == {"8": "s01234567", "9": "012345678"}


def test_no_held_out_click_reaches_a_later_training_row():
    split = np.repeat(["train", "test", "valid", *["train"] * 7], 2)
    problem = prepare("topic-rec", clicks_corpus(time=lambda frame: frame.impression_id, split=split)).problem
    assert histories(problem, problem.train)["4"] == "s023"
    (inner,) = problem.inner_splits()
    assert histories(problem, inner.problem.train)["4"] == "s03"


def test_the_later_time_of_a_click_does_not_give_it_away():
    experiment = prepare(
        "topic-rec", clicks_corpus(time=lambda frame: frame.impression_id + 1.5 * frame.clicked)
    )
    assert experiment.queries.time.tolist() == [8, 8, 9, 9]
    assert histories(experiment.problem, experiment.queries)["9"] == "s01234567"


def test_without_times_no_query_sees_the_answer_of_another():
    experiment = prepare("topic-rec", clicks_corpus())
    seen = histories(experiment.problem, experiment.queries)
    assert [set(history) for history in seen.values()] == [set("s0123456789") - set(seen)] * 2


class ReadsLaterHistories(TopicMethod):
    remembers = False

    def fit(self, problem):
        self.clicked = set()

    def score(self, queries):
        if not self.remembers:
            self.clicked = set()
        for user, impression in zip(queries.user, queries.impression, strict=True):
            self.clicked |= {(user, item) for item in queries.histories[impression]}
        return np.array(
            [pair in self.clicked for pair in zip(queries.user, queries.item, strict=True)], float
        )


class RemembersLaterHistories(ReadsLaterHistories):
    remembers = True


@pytest.mark.parametrize("method", [ReadsLaterHistories, RemembersLaterHistories])
def test_a_method_that_reads_other_queries_fails(method):
    with pytest.raises(RunError, match="differently alone"):
        socialbench.run("topic-rec", method)


def test_a_query_taken_alone_holds_no_other_history(demo):
    queries = prepare("topic-rec", demo).queries
    alone = queries.take(np.array([0]))
    assert alone.histories.values.tolist() == queries.histories[queries.impression[0]].tolist()
    assert alone.histories.values.base is None


def test_a_history_whose_times_cannot_be_true_is_refused(demo):
    clicks = demo.tables["impressions"].query("clicked == 1")
    with pytest.raises(socialbench.InputError, match="gives their answers away"):
        prepare("topic-rec", with_tables(demo, history=clicks[["user_id", "item_id"]].assign(time=1e9)))
