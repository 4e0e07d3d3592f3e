"""One message has every kind of fault, and one report every conversion."""

from pathlib import Path

import pandas as pd
import pytest

from socialbench import InputError, import_corpus, read_corpus
from socialbench.data.corpus.origin import Origin, join_tables
from socialbench.data.corpus.report import report
from support.files import write_files

FILES = {
    "users.csv": "user_id,gender\na,f\n,m\nb,f\nb,m\n",
    "posts.csv": "user_id,text,likes,image\na,good,1万,\nA,case,1,\na,lost,1,no.png\n" + "a,bad,many,\n" * 50,
}


def test_every_kind_of_fault_is_named_once_with_its_count(bench):
    refused = bench("data", "import", write_files("in", FILES), "--output", "out")
    assert refused.code == 2
    assert not Path("out").exists()
    lines = refused.err.splitlines()
    assert len(lines) == 7
    for cause in (
        "users.csv, line 3: user_id is empty",
        "users.csv, line 5: user_id 'b' is also on line 4",
        "posts.csv, line 3: user_id 'A' is not in",
        "posts.csv, line 4: image 'no.png' is not a file",
        "line 5: likes 'many' is not a number. In all, 50 rows have this fault, such as line 6 ('many')",
        "--skip-bad-rows",
    ):
        assert sum(cause in line for line in lines) == 1


def test_skipping_imports_the_rest_and_says_what_it_left(bench):
    done = bench("data", "import", write_files("in", FILES), "--output", "out", "--skip-bad-rows")
    corpus = read_corpus("out")
    assert corpus.column("users", "user_id").tolist() == ["a"]
    assert corpus.tables["posts"][["text", "likes"]].to_numpy().tolist() == [["good", 10_000]]
    assert "50 rows have this fault" in done.err
    assert "likes: 1 such as 3.4万" in done.err


def test_an_import_of_nothing_is_refused():
    with pytest.raises(InputError, match="no row to import"):
        import_corpus(write_files("in", {"posts.csv": "text,likes\na,many\n"}), "out", skip_bad_rows=True)


def test_a_clean_corpus_and_an_imported_one_have_nothing_to_report(bench):
    folder = write_files("in", {"posts.csv": "text,likes,tags\n<b>x</b> &amp;lt;3,2K,['a']\n"})
    assert len(bench("data", "import", folder, "--output", "out").err.splitlines()) == 4
    assert bench("data", "describe", "out").err == ""
    assert read_corpus("out").digest == read_corpus(folder).digest


def test_dangling_topics_are_counted_and_skipping_loses_only_the_links():
    files = {
        "topics.csv": "topic_id,name,parent_id\nroot,r,\nkid,k,t0\nkid,k,gone\n"
        + "".join(f"t{number},x,gone{number}\n" for number in range(30)),
        "items.csv": "item_id,title,topics\ni,x,kid|gone\n",
        "user_topics.csv": "user_id,topic_id\nu,gone\nu,kid\n",
    }
    with pytest.raises(InputError, match=r"(?s)line 4: topic 'gone' .* 31 rows.*items.csv.*user_topics.csv"):
        import_corpus(write_files("in", files), "out")
    assert import_corpus("in", "out", skip_bad_rows=True) == {"topics": 32, "items": 1, "user_topics": 1}
    corpus = read_corpus("out")
    assert corpus.column("topics", "parent_id").tolist() == ["", "t0", *[""] * 30]
    assert corpus.column("items", "topics").tolist() == [("kid",)]


def test_a_fault_in_a_joined_table_names_its_own_file():
    first, second = Origin("a.csv", "line"), Origin("b.csv", "line")
    first.reject("{} is odd", {9: 1})
    frame, joined = join_tables(
        "both", [(pd.DataFrame({"n": [n]}, [2]), o) for n, o in ((2, first), (3, second))]
    )
    joined.reject("{} is odd", frame["n"][frame["n"] == 3])
    with pytest.raises(InputError, match=r"a.csv, line 9: 1 is odd. In all, 2 rows .* b.csv, line 2 \(3\)"):
        report([joined])
