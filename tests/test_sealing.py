"""No test label, nor anything that gives one away, reaches a method."""

import dataclasses
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse
from threadpoolctl import threadpool_limits

import socialbench
from helpers import prepare, task_for, trainer_for, with_tables
from socialbench import Corpus, RunError, TopicMethod, registry
from socialbench.corpus.labels import post_tags
from socialbench.digests import digest_json
from socialbench.text.hashtags import find_hashtags, remove_hashtags


def contents(value):
    """Everything that a problem or its queries hold, as plain data."""
    if dataclasses.is_dataclass(value):
        return {field.name: contents(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if issparse(value):
        return [value.shape, contents(value.data), contents(value.indices), contents(value.indptr)]
    if isinstance(value, list | tuple):
        return [contents(part) for part in value]
    return None if callable(value) else repr(value.tolist() if isinstance(value, np.ndarray) else value)


def given_to_methods(experiment):
    return contents(getattr(experiment, "folds", None) or [experiment.problem, experiment.queries])


@pytest.fixture(scope="module")
def fixed_and_flipped(demo):
    """The demo with a fixed split, and the same with every test label changed."""
    users, posts, impressions = (demo.tables[name] for name in ("users", "posts", "impressions"))
    users["split"] = np.where(np.arange(len(users)) % 4, "train", "test")
    posts["split"] = np.where(np.arange(len(posts)) % 4, "train", "test")
    # An earlier test click is a rightful input of a later query, so only each user's last is held out.
    is_last = impressions.time == impressions.groupby("user_id").time.transform("max")
    impressions["split"] = np.where(is_last, "test", "train")
    fixed = with_tables(demo, users=users, posts=posts, impressions=impressions)

    test = users.split == "test"
    users.loc[test, "gender"] = np.where(users.gender[test] == "male", "female", "only in the test")
    users.loc[test, ["birth_year", "region"]] = 1950, "elsewhere"
    posts.loc[posts.split == "test", "category"] = "a new class"
    impressions.loc[is_last, "clicked"] = 1 - impressions.clicked[is_last]
    flipped = with_tables(demo, users=users, posts=posts, impressions=impressions)

    tagged = (posts.split == "test") & posts.text.map(find_hashtags).astype(bool)
    posts.loc[tagged, "text"] = "#other  " + posts.text[tagged].map(remove_hashtags) + " #另一个# #third"
    posts.loc[tagged, "likes"] = 1000
    return fixed, flipped, with_tables(fixed, posts=posts)


def pair_for(task, corpora):
    fixed, flipped, retagged = corpora
    if task == "hashtag-completion":
        return with_other_hidden_tags(fixed)
    return prepare(task, fixed), prepare(task, retagged if "hashtag" in task else flipped)


def with_other_hidden_tags(corpus):
    """The given half stays. Each other tag becomes a new one, which the draw also hides."""
    before = prepare("hashtag-completion", corpus)
    posts = corpus.tables["posts"].assign(tags=post_tags(corpus)).set_index("post_id")
    for post, numbers in zip(before.rows.ids["post_id"], before.queries.given, strict=True):
        given = [before.problem.tags[number] for number in numbers]
        if len(given) == len(posts.at[post, "tags"]) // 2:
            last = max(digest_json([0, post, tag]) for tag in given)
            hidden = (tag for tag in map(str, count()) if digest_json([0, post, tag]) > last)
            posts.at[post, "tags"] = (*islice(hidden, len(posts.at[post, "tags"]) - len(given)), *given)
    return before, prepare("hashtag-completion", with_tables(corpus, posts=posts.reset_index()))


@pytest.mark.parametrize("task", [entry.name for entry in registry.tasks()])
def test_changing_test_labels_changes_nothing_that_a_method_is_given(task, fixed_and_flipped):
    before, after = pair_for(task, fixed_and_flipped)
    assert (contents(before.truth), getattr(before, "classes", ())) != (
        contents(after.truth),
        getattr(after, "classes", ()),
    )
    assert given_to_methods(before) == given_to_methods(after)


@pytest.mark.parametrize("entry", registry.methods(), ids=lambda entry: entry.target)
def test_changing_test_labels_changes_no_prediction(entry, fixed_and_flipped):
    experiments = pair_for(task_for(entry), fixed_and_flipped)
    trainer = trainer_for(entry)
    # As in a run. On a busy machine, OpenMP's threads wait for each other for minutes.
    with threadpool_limits(1):
        before, after = (each.evaluate(each.predict(trainer)) for each in experiments)
    assert before.metrics != after.metrics
    pd.testing.assert_frame_equal(
        before.predictions, after.predictions[before.predictions.columns], check_exact=True
    )


@pytest.mark.parametrize("task", [entry.name for entry in registry.tasks()])
def test_the_order_of_a_file_does_not_reach_a_method(task, demo):
    tables = demo.tables
    by_label = with_tables(
        demo,
        users=tables["users"].sort_values(["gender", "birth_year", "region"]),
        posts=tables["posts"].sort_values("category"),
        impressions=tables["impressions"].sort_values("clicked"),
    )
    assert given_to_methods(prepare(task, demo)) == given_to_methods(prepare(task, by_label))


def test_ids_paths_and_coordinates_do_not_give_the_class_away():
    regions = ["north"] * 100 + ["south"] * 100
    ids = [f"{region}-{number:03}" for number, region in enumerate(regions)]
    media = {f"{user}.png": bytes([number]) for number, user in enumerate(ids)}
    posts = pd.DataFrame({"user_id": ids, "image": list(media), "latitude": [61.5] * 100 + [-61.5] * 100})
    experiment = prepare(
        "region", Corpus(users=pd.DataFrame({"user_id": ids, "region": regions}), posts=posts, media=media)
    )
    problem, _ = experiment.folds[0]
    network = problem.network
    assert not any(telling in str(contents(network)) for telling in ("north", "south", "61.5"))
    assert abs(np.corrcoef(problem.train, problem.labels)[0, 1]) < 0.2
    assert sorted(map(network.read_media, network.posts.image)) == sorted(media.values())


def test_marked_hashtags_leave_the_text_and_plain_words_stay():
    posts = pd.DataFrame({"text": ["rain #Rain today", "#下雨#今天下雨"] * 5, "tags": "weather"})
    experiment = prepare("hashtag", Corpus(posts=posts))
    assert {*experiment.problem.train.text, *experiment.queries.text} == {"rain today", "今天下雨"}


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
