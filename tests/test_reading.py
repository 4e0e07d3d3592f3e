"""Files as people save them give the clean file's corpus, or a message that names the cause."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from helpers import AWKWARD_IDS, edit, save_folder, small_tables
from socialbench import Corpus, InputError, read_corpus
from socialbench.corpus.schema import TABLES as SCHEMA

TABLES = small_tables()
CLEAN = Corpus(**TABLES).digest


@pytest.fixture
def folder():
    return save_folder("data", TABLES)


def test_ids_come_back_exactly_as_typed(bench, folder):
    record = json.loads(bench("run", "gender", "onehot", "--dataset", folder, "--json").out)
    predictions = pd.read_parquet(record["predictions"])
    assert sorted(predictions.user_id) == sorted(AWKWARD_IDS)
    assert list(predictions) == ["user_id", "predicted", "score:female", "score:male", "no_input"]
    assert (record["counts"]["train"], record["counts"]["test"]) == (30, 10)
    assert read_corpus(folder).column("posts", "text").tolist() == TABLES["posts"].text.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": ";", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"lineterminator": "\r"},
        {"quoting": 1},
        {"suffix": "tsv", "sep": "\t", "encoding": "utf-16"},
        {"suffix": "tsv", "sep": "\t", "quoting": 3},
        {"suffix": "CSV", "sep": "\t"},
    ],
)
def test_separators_quoting_and_marks_change_nothing(options):
    assert read_corpus(save_folder("data", TABLES, **options)).digest == CLEAN


def test_parquet_changes_nothing_and_keeps_long_ids_beside_a_blank(tmp_path):
    for name, frame in TABLES.items():
        frame.to_parquet(f"{name}.parquet")
    assert read_corpus(tmp_path).digest == CLEAN
    pd.DataFrame({"user_id": pd.array([1823034723867713701, None], "Int64")}).to_parquet("posts.parquet")
    assert read_corpus(tmp_path).column("posts", "user_id").tolist() == ["1823034723867713701", ""]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("user_id,gender,split", "Wave 2, gender,\n,,\nUser ID, Gender,SPLIT,"),
        ("u3,male,train", "u3 , MALE ,Train,,\n,,\n\nu3,male,train\nuser_id,gender,split"),
    ],
)
def test_titles_blank_rows_letter_case_and_repeats_change_nothing(folder, old, new):
    edit(folder / "users.csv", old, new)
    assert read_corpus(folder).digest == CLEAN


def test_another_encoding_must_be_named(bench):
    folder = save_folder("data", TABLES, encoding="gb18030")
    refused = bench("data", "describe", folder)
    assert refused.code == 2
    assert "posts.csv" in refused.err
    assert "--encoding" in refused.err
    assert read_corpus(folder, "gb18030").digest == CLEAN
    assert "'gb18030'" in bench("data", "describe", folder, "--encoding", "gb1830").err


def test_a_quoted_cell_may_span_lines_and_be_long(tmp_path):
    texts = ["two\nlines", "x" * 200_000, "after"]
    save_folder(tmp_path, {"posts": pd.DataFrame({"text": texts, "likes": [1, 2, "many"]})})
    with pytest.raises(InputError, match="line 5: likes 'many'"):
        read_corpus(tmp_path)
    edit("posts.csv", "many", "3")
    assert read_corpus(tmp_path).column("posts", "text").tolist() == texts


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("u3,male,train", "u3,male,train,stray", "line 15: 4 fields"),
        ("u3,male,train", "u3,male", "line 15: 2 fields"),
        ("u3,male,train", 'u3,"male,train', "line 15: unexpected end"),
        ("u4,", "u3,", "line 16: user_id 'u3' is also on line 15"),
        ("u3,", ",", "line 15: user_id is empty"),
        ("u3,", "1.82303E+18,", "line 15: user_id '1.82303E+18' is an id that was rounded"),
        ("u3,male,train", "u3,male,holdout", "line 15: split 'holdout' is not one of train, valid, test"),
        ("user_id,", "author,", "no column user_id"),
        (",split", ",Gender", "two columns are named gender"),
        ("user_id,gender,split\n", "", "no header found"),
    ],
)
def test_a_bad_file_exits_2_naming_the_file_line_and_cause(bench, folder, old, new, message):
    edit(folder / "users.csv", old, new)
    refused = bench("run", "gender", "majority", "--dataset", folder)
    assert (refused.code, refused.out) == (2, "")
    assert "users.csv" in refused.err
    assert message in refused.err


def test_files_and_columns_that_are_not_used_are_reported(bench, folder):
    edit(folder / "users.csv", "split", "splt")
    (folder / "folows.csv").touch()
    finished = bench("data", "describe", folder)
    assert finished.code == 0
    assert "'splt'" in finished.err
    assert "folows.csv" in finished.err


@pytest.mark.parametrize(
    ("file", "message"),
    [("users.tsv", "both"), ("follows.xls", "can't be read"), ("items.parquet", "not a readable")],
)
def test_a_table_that_cannot_be_used_is_refused(folder, file, message):
    (folder / file).touch()
    with pytest.raises(InputError, match=message):
        read_corpus(folder)


def cells(table, column, values):
    required = {"user_id": range(len(values)), "follows_id": "x", "item_id": "x", "clicked": 1}
    frame = pd.DataFrame({name: required[name] for name in SCHEMA[table].required} | {column: values})
    return Corpus(**{table: frame}).column(table, column).tolist()


@pytest.mark.parametrize(
    "written",
    [
        "1711377000", "2024-03-25T14:30:00Z", "2024-03-25 22:30+08:00", "25/03/2024 14:30",
        "3/25/2024 2:30 PM", "25.03.2024 14:30", "2024/3/25 14:30", "Mon Mar 25 14:30:00 +0000 2024",
        "2024年3月25日 14:30", "20240325143000", "2024-03-25 22:30 GMT+8", "3/25/24 14:30",
        pd.Timestamp("2024-03-25 14:30"), 1711377000.0,
    ],
)  # fmt: skip
def test_spellings_of_one_time(written):
    assert cells("posts", "time", [written]) == [datetime(2024, 3, 25, 14, 30, tzinfo=UTC).timestamp()]


@pytest.mark.parametrize(
    ("table", "column", "written", "read"),
    [
        ("posts", "time", ["02/01/1970", "13/01/1970"], [86_400, 12 * 86_400]),
        ("posts", "likes", ["1,234", "1.234", "1 234", "1234.0", "NA"], [1234] * 4 + [np.nan]),
        ("posts", "latitude", ["51,507", "−51.507"], [51.507, -51.507]),
        ("follows", "weight", ["0,5", "1,234.5", "1.234,5", "1e-2"], [0.5, 1234.5, 1234.5, 0.01]),
        ("impressions", "clicked", ["Yes", "FALSE", True, 0.0], [1, 0, 1, 0]),
        ("users", "gender", ["NA", "None", None, " Non  Binary"], ["", "", "", "non binary"]),
        ("posts", "user_id", [7.0, None], ["7", ""]),
        (
            "posts",
            "tags",
            ["#A|a| c#", "#a #b", ["x|y"], "NA", None],
            [("a", "c#"), ("a", "b"), ("x|y",), (), ()],
        ),
    ],
)
def test_spellings_of_cells(table, column, written, read):
    np.testing.assert_equal(cells(table, column, written), read)


@pytest.mark.parametrize(
    ("table", "column", "written", "message"),
    [
        ("posts", "time", "01/02/2024", "day and month"),
        ("posts", "time", "1711377000000", "milliseconds"),
        ("posts", "time", "45376.6", "day number"),
        ("posts", "time", "16-03-25", "two-digit year"),
        ("posts", "text", b"\xff", "UTF-8"),
        ("posts", "tags", [{"text": "a"}], "not text"),
        ("posts", "time", "March 25", "lacks"),
        ("posts", "time", "2024-03-25 14:30 CST", "not a date"),
        ("posts", "likes", "-1", "whole number"),
        ("posts", "latitude", "91", "between"),
        ("posts", "tags", "['a', 'b']", "separate the values"),
        ("posts", "user_id", 1823034723867713701.0, "rounded"),
        ("follows", "weight", "1,234", "decimal comma"),
        ("follows", "weight", "inf", "finite"),
        ("users", "region", "NA", "class or a missing value"),
        ("users", "birth_year", "85", "four digits"),
        ("impressions", "clicked", "2", "yes or no"),
    ],
)
def test_ambiguous_or_wrong_cells_are_refused(table, column, written, message):
    with pytest.raises(InputError, match=f"row 1: {column} .*{message}"):
        cells(table, column, [written])


def test_a_hierarchy_with_a_cycle_or_an_unknown_topic_is_refused():
    topics = pd.DataFrame({"topic_id": ["a", "b"], "name": "", "parent_id": ["b", "a"]})
    with pytest.raises(InputError, match=r"cycle: (a > b > a|b > a > b)"):
        Corpus(topics=topics)
    with pytest.raises(InputError, match="items, row 1: topic 'c'"):
        Corpus(
            topics=topics.assign(parent_id=""),
            items=pd.DataFrame({"item_id": [1], "title": "", "topics": "a|c"}),
        )


@pytest.mark.parametrize(
    ("path", "message"), [("../outside.png", "leads out"), ("missing.png", "not a file")]
)
def test_an_image_must_be_a_file_inside_the_folder(tmp_path, path, message):
    (tmp_path / "outside.png").touch()
    folder = save_folder("data", {"posts": pd.DataFrame({"image": [path]})})
    with pytest.raises(InputError, match=f"line 2: image .*{message}"):
        read_corpus(folder)


def test_a_corpus_is_not_changed_through_the_frames_that_it_takes_or_gives():
    tables = small_tables()
    corpus = Corpus(**tables)
    tables["users"].loc[0, "gender"] = "changed"
    given = corpus.tables["users"]
    given.loc[1, "gender"] = "changed"
    assert corpus.digest == CLEAN


@pytest.mark.parametrize(("listed", "used"), [("007", "7"), ("17", "17.0")])
def test_an_id_that_a_spreadsheet_respelt_in_one_table_is_refused(listed, used):
    users, posts = pd.DataFrame({"user_id": ["a", listed]}), pd.DataFrame({"user_id": ["a", used]})
    with pytest.raises(
        InputError, match=f"posts, row 2: user_id '{used}' is not in users, which has '{listed}'"
    ):
        Corpus(users=users, posts=posts)


def test_tables_that_share_no_id_are_reported(caplog):
    Corpus(users=pd.DataFrame({"user_id": ["a"]}), posts=pd.DataFrame({"user_id": ["@a"]}))
    assert "No user_id of posts is in users" in caplog.text


def test_tags_separated_by_commas_are_refused_but_one_tag_may_hold_a_comma():
    with pytest.raises(InputError, match="row 2: tags 'a, b' looks like several"):
        cells("posts", "tags", ["a", "a, b"])
    assert cells("posts", "tags", ["a|b", "you, me"]) == [("a", "b"), ("you, me",)]


def test_a_list_cell_of_column_names_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "posts.csv").write_text("user_id,tags\nu,photo|image|video|text\n")
    assert read_corpus(tmp_path).rows("posts") == 1
