"""`bench split` and `bench score`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError, read_corpus
from socialbench.data.io.export import save_table
from support.corpora import skewed_corpus, small_tables, with_tables
from support.harness import TASK_OF_FAMILY, predictions_of, prepare


def test_a_runs_own_predictions_score_the_same_from_a_file():
    corpus, _ = skewed_corpus()
    record = socialbench.run("gender", "label-propagation", corpus)
    table = predictions_of(record)
    assert ((table.predicted == "female") != (table["score:female"] > 0.5)).any()
    assert socialbench.score("gender", record.predictions, corpus, name="again").metrics == record.metrics


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_method_that_sees_only_the_folds_gets_the_score_of_a_run(bench):
    assert bench("split", "age", "--output", "split").code == 0
    folds = json.loads(Path("split/split.json").read_text())["folders"]
    answers = [socialbench.predict("age", "neighbours", Path("split", fold)) for fold in folds]
    as_r_writes = pd.concat(answers).rename(columns=lambda name: name.replace(":", ".").replace(" ", "."))
    save_table(as_r_writes, Path("answers.csv"))
    record = json.loads(bench("score", "age", "answers.csv", "--name", "outside", "--json").out)
    assert record["metrics"] == pytest.approx(socialbench.run("age", "neighbours").metrics, abs=1e-4)
    assert record["verified"] is False
    assert {row.first.label for row in socialbench.leaderboard()[0].rows} == {
        "neighbours",
        "outside (unverified)",
    }
    for style in ("table", "md", "latex", "html"):
        assert "outside (unverified)" in bench("leaderboard", "--format", style).out


def test_tags_come_back_through_files():
    socialbench.split("hashtag", "demo", "split")
    socialbench.predict("hashtag", "user-popular", "split", output="answers.xlsx")
    record = socialbench.score("hashtag", "answers.xlsx", "demo", name="outside")
    assert record.metrics == socialbench.run("hashtag", "user-popular").metrics


def test_clusters_come_back_through_files():
    clusters = socialbench.split("interests", "demo", "split")["clusters"]
    socialbench.predict("interests", "vsm", "split", output="answers.jsonl", protocol={"clusters": clusters})
    record = socialbench.score("interests", "answers.jsonl", "demo", name="outside")
    assert record.score > 0.2
    assert record.metrics["npmi"] is not None
    pd.read_json("answers.jsonl", lines=True, dtype=False)[["post_id", "cluster"]].to_csv("plain.csv")
    plain = socialbench.score("interests", "plain.csv", "demo", name="plain")
    assert plain.score == pytest.approx(record.score)
    pd.read_csv("plain.csv", dtype=str).assign(cluster=lambda rows: rows.index % 7).to_csv("more.csv")
    with pytest.raises(InputError, match="7 clusters, where 6 are allowed"):
        socialbench.score("interests", "more.csv", "demo", name="more")
    assert plain.undefined.keys() >= {"auc", "npmi"}


@pytest.mark.parametrize("columns", [[], ["impression_id"]])
def test_clicks_come_back_through_files_in_any_order(demo, columns):
    corpus = with_tables(demo, impressions=demo.tables["impressions"].drop(columns=columns))
    socialbench.split("topic-rec", corpus, "split")
    answers = socialbench.predict("topic-rec", "popular", "split")
    save_table(answers.sample(frac=1, random_state=0), Path("answers.csv"))
    record = socialbench.score("topic-rec", "answers.csv", corpus, name="outside")
    assert record.score == pytest.approx(socialbench.run("topic-rec", "popular", corpus).score)
    assert "no threshold" in record.undefined["f1"]
    histories, experiment = (
        pd.read_json("split/test_histories.jsonl", lines=True),
        prepare("topic-rec", corpus),
    )
    assert histories["items"].map(len).sum() == len(experiment.queries.histories.values)


@pytest.mark.parametrize("task", TASK_OF_FAMILY.values())
def test_changing_the_test_labels_changes_no_file_but_later_histories(task, demo):
    table, column = {
        "gender": ("users", "gender"),
        "interests": ("posts", "category"),
        "hashtag": ("posts", "tags"),
    }.get(task, ("impressions", "clicked"))
    frame = demo.tables[table]
    if task == "hashtag":
        frame = frame.assign(tags=demo.post_tags())
        frame = frame[frame["tags"].astype(bool)]
    is_test = np.arange(len(frame)) >= len(frame) * 0.8
    frame = frame.assign(split=np.where(is_test, "test", "train"))
    labels = frame[column].to_numpy(copy=True)
    labels[is_test] = labels[is_test][::-1]
    for folder, version in (("a", frame), ("b", frame.assign(**{column: labels}))):
        socialbench.split(task, with_tables(demo, **{table: version}), folder)
        Path(folder, "test_histories.jsonl").unlink(missing_ok=True)
    assert contents("a") == contents("b")
    handed = read_corpus("a")
    assert not handed.filled(table, column)[handed.column(table, "split") == "test"].any()
    assert not handed.has("users", "birth_year")


@pytest.fixture
def small():
    corpus = Corpus(**small_tables())
    return corpus, predictions_of(socialbench.run("gender", "onehot", corpus))


def test_labels_alone_are_scored_without_an_auc(small):
    corpus, answers = small
    answers.assign(predicted=answers["predicted"].str.upper())[["user_id", "predicted"]].to_csv(
        "a.csv", sep=";"
    )
    record = socialbench.score("gender", "a.csv", corpus, name="labels")
    assert record.score == socialbench.run("gender", "onehot", corpus).score
    assert record.metrics["auc"] is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.iloc[3:], "lacks 3 of the 10 rows"),
        (lambda rows: rows.iloc[:0], "has no rows"),
        (lambda rows: pd.concat([rows, rows.head(1)]), "line 12: user_id .* is there twice"),
        (lambda rows: rows.replace("007", "u1"), "user_id 'u1' is not one of the rows"),
        (lambda rows: rows.drop(columns="score:male"), "no column score:male"),
        (lambda rows: rows.assign(**{"score:other": 0}), "unknown class 'other'"),
        (lambda rows: rows.assign(**{"score:male": np.nan}), "line 2: a score is empty"),
        (lambda rows: rows.assign(**{"score:male": np.inf}), "not a finite number"),
        (lambda rows: rows.assign(**{"score:male": 0.9}), "do not sum to one"),
        (lambda rows: rows.assign(predicted="other"), "predicted is not one of"),
        (lambda rows: rows[["user_id"]], "needs a column score:CLASS"),
    ],
)
def test_no_partial_credit(small, spoil, cause):
    corpus, answers = small
    spoil(answers).to_csv("a.csv", index=False)
    with pytest.raises(InputError, match=cause):
        socialbench.score("gender", "a.csv", corpus, name="x", results="scored")
    assert not Path("scored").exists()


def test_a_file_can_not_take_the_place_of_a_method(small):
    corpus, answers = small
    answers.to_csv("a.csv")
    with pytest.raises(InputError, match="own methods"):
        socialbench.score("gender", "a.csv", corpus, name="onehot")
    socialbench.score("gender", "a.csv", corpus, name="mine.py")
    assert socialbench.leaderboard()[0].rows[0].seconds is None


def test_a_predicted_tag_may_hold_a_comma():
    posts = pd.DataFrame({"tags": [["you, me"], ["b"]] * 5, "split": ["train"] * 8 + ["test"] * 2})
    pd.DataFrame({"post_id": ["row 9", "row 10"], "tags": ["you, me", "b"]}).to_csv("a.csv", index=False)
    assert socialbench.score("hashtag", "a.csv", Corpus(posts=posts), name="one").metrics["precision@1"] == 1


def test_a_short_list_of_tags_is_filled_and_an_unknown_tag_refused(demo):
    answers = predictions_of(socialbench.run("hashtag", "popular"))
    answers.assign(tags=answers["tags"].str[0]).to_csv("a.csv")
    metrics = socialbench.score("hashtag", "a.csv", demo, name="one").metrics
    assert metrics["precision@1"] == socialbench.run("hashtag", "popular").metrics["precision@1"]
    answers.assign(tags="unheard").to_csv("a.csv")
    with pytest.raises(InputError, match="'unheard' is not a training tag"):
        socialbench.score("hashtag", "a.csv", demo, name="one")
