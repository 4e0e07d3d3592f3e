import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from socialbench import InputError, import_corpus, read_corpus
from socialbench.data.io import jsonl
from support.files import write_files

ROWS = [{"user_id": "7", "text": "a"}, {"user_id": "7", "text": "b"}]


def posts(text, name="posts.json"):
    return read_corpus(write_files("in", {name: text})).tables["posts"].to_dict("records")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=1),
        "\r\n".join(map(json.dumps, ROWS)),
        json.dumps({"name": "crawl", "time": 3, "ids": [1], "data": ROWS}),
        json.dumps({"users": [{"user_id": "8"}], "posts": ROWS}),
        json.dumps({"user_id": "7", "tweets": [{"text": "a"}, {"text": "b"}]}),
    ],
)
def test_arrays_lines_and_wrappers_give_the_same_rows(text):
    assert posts(text) == ROWS


def test_only_a_file_that_is_read_whole_has_a_limit(monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_JSON_BYTES", 10)
    assert posts("\n".join(map(json.dumps, ROWS))) == ROWS
    with pytest.raises(InputError, match="Save it with one object a line"):
        posts(json.dumps(ROWS))


def test_one_post_with_a_list_of_objects_is_no_wrapper():
    assert posts(json.dumps(ROWS[0] | {"replies": ROWS}, indent=1)) == ROWS[:1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("posts.json", json.dumps({"a": ROWS, "b": ROWS}), "several lists of objects: a, b"),
        ("posts.json", json.dumps(ROWS, indent=1)[:-9], "line 8: not JSON"),
        ("posts.json", json.dumps([*ROWS, 5]), "object 3: 5 is not an object"),
        ("posts.json", '{"text": "a\n{"text": "b"}\n[]', "(?s)line 1: not JSON.*line 3: not an object"),
        ("posts.json", '{"data": []}', "empty"),
        ("posts.jsonl", json.dumps(ROWS, indent=1), "name in .json"),
        ("posts.jsonl", "text\nhello", "line 1: not JSON.*2 rows"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named(name, text, cause):
    with pytest.raises(InputError, match=cause):
        posts(text, name)


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
@pytest.mark.parametrize("tags", ["entities.hashtags", "entities.hashtags.text"])
def test_a_dotted_key_reaches_into_objects_and_lists(name, tags):
    hashtags = [{"text": "tide"}, {"text": "kelp"}]
    rows = [{"user": {"id": 2**62 + 1}, "entities": {"hashtags": hashtags}}, {"user": None}]
    write_files(".", {"t.jsonl": "\n".join(map(json.dumps, rows))})
    pq.write_table(pa.Table.from_pylist(rows), "t.parquet")
    import_corpus(name, "out", columns={"user.id": "user_id", tags: "tags"})
    found = read_corpus("out").tables["posts"].to_numpy().tolist()
    assert found == [[str(2**62 + 1), ("tide", "kelp")], ["", ()]]


def test_a_repeated_text_inside_a_parquet_object_counts_towards_the_limit():
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 200_000, pa.int32()), ["x" * 500_000])
    table = pa.table({"post": pa.StructArray.from_arrays([repeated], ["body"])})
    pq.write_table(table, "t.parquet", store_schema=False)
    with pytest.raises(InputError, match="16 GB"):
        import_corpus("t.parquet", "out", columns={"post.body": "text"})
