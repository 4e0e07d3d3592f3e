"""Files as people save them give the clean file's corpus, or a message that names the cause."""

import json

import pandas as pd
import pytest

from socialbench import Corpus, InputError, read_corpus
from support.corpora import AWKWARD_IDS, small_tables
from support.files import edit, save_folder, write_files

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


@pytest.mark.parametrize(
    ("path", "message"), [("../outside.png", "leads out"), ("missing.png", "not a file")]
)
def test_an_image_must_be_a_file_inside_the_folder(tmp_path, path, message):
    (tmp_path / "outside.png").touch()
    folder = save_folder("data", {"posts": pd.DataFrame({"image": [path]})})
    with pytest.raises(InputError, match=f"line 2: image .*{message}"):
        read_corpus(folder)


def test_a_list_cell_of_column_names_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "posts.csv").write_text("user_id,tags\nu,photo|image|video|text\n")
    assert read_corpus(tmp_path).rows("posts") == 1


def test_raw_files_beside_a_table_give_way_to_it(folder):
    write_files(folder, dict.fromkeys(["users.txt", "posts.json", "posts.csv.gz", "posts/a.txt"], "x"))
    write_files(folder, {"split.json": "{}"})
    assert read_corpus(folder).digest == CLEAN
