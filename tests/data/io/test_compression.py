"""A gzipped file gives what the plain one gives. A bomb or a damaged one gets a message."""

import gzip
import tracemalloc

import pytest

from socialbench import InputError, read_corpus
from socialbench.data.io import compression, edge_list, jsonl
from support.files import write_files

POSTS = {
    "csv": "user_id,text\n007,早安\n",
    "tsv": "user_id\ttext\r\n007\t早安\r\n",
    "txt": "user_id\ttext\n007\t早安\n",
    "jsonl": '{"user_id": "007", "text": "早安"}\n',
    "ndjson": '{"user_id": "007", "text": "早安"}\n',
    "json": '[{"user_id": "007", "text": "早安"}]',
}
PACKED = gzip.compress(b"text\n" + b"".join(b"post %d\n" % number for number in range(500)))


def read(name, content):
    return read_corpus(write_files("in", {name: content}))


@pytest.mark.parametrize("ending", POSTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_text_table_may_be_gzipped(ending, encoding):
    corpus = read(f"posts.{ending}.GZ", gzip.compress(POSTS[ending].encode(encoding)))
    assert corpus.tables["posts"].to_numpy().tolist() == [["007", "早安"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PACKED[:-30], "cut short"),
        (PACKED[:-8] + bytes(8), "damaged"),
        (PACKED[:20] + bytes(40) + PACKED[60:], "damaged"),
        (b"text\nplain\n", "take .gz off its name"),
    ],
    ids=["cut", "checksum", "middle", "plain"],
)
def test_damaged_gzip_is_named(content, cause):
    with pytest.raises(InputError, match=f"posts.csv.gz .*{cause}"):
        read("posts.csv.gz", content)


@pytest.mark.parametrize("name", ["posts.csv.gz", "posts.json.gz", "posts.jsonl.gz", "follows.txt.gz"])
def test_a_bomb_whose_trailer_is_small_is_refused_in_little_memory(name):
    write_files("in", {name: gzip.compress(b"\n" * 2**20) * 1000 + gzip.compress(b"a")})
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="200 times its size"):
            read_corpus("in")
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (compression, "MAX_GZIP_BYTES", "posts.csv.gz"),
        (jsonl, "MAX_JSON_BYTES", "posts.json"),
        (jsonl, "MAX_JSON_BYTES", "posts.json.gz"),
        (edge_list, "MAX_EDGE_LIST_BYTES", "follows.txt"),
    ],
)
def test_a_file_past_its_limit_is_refused(monkeypatch, module, limit, name):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(InputError, match="GB, which is the limit"):
        read(name, PACKED if name.endswith(".gz") else gzip.decompress(PACKED))


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        *((f"posts.{ending}", "Unpack it") for ending in ("zip", "csv.bz2", "7z", "tar.gz", "parquet.gz")),
        ("posts.xls", "save it as .xlsx"),
        ("posts.gz", "must end in"),
    ],
)
def test_other_packed_files_say_what_to_do(name, advice):
    with pytest.raises(InputError, match=advice):
        read(name, PACKED)
