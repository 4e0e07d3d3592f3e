"""Tables in many files, and messages whose options then work."""

import gzip
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError, import_corpus, read_corpus
from socialbench.data.io import finding
from support.corpora import small_tables
from support.files import save_folder, write_files
from support.sources import imported, rows

USERS = "user_id,gender\nann,f\n007,m\ncy,m\n"
FILES = {
    "ann.csv": "Likes,Text,via\n1,a,web\n",
    "007.jsonl.gz": gzip.compress(b'{"text": "b", "via": "web"}'),
    "cy.txt": "c, or d\n\nvideo\n",
    "shared.tsv": "text\tUser ID\ne\tann\n",
    "dee.csv": "",
    "eve.json": "[]",
    "README.txt": "One file for each user.",
}
POSTS = [["007", "b"], ["ann", "a"], ["ann", "e"], ["cy", "c, or d"], ["cy", "video"]]


def posts():
    return sorted(read_corpus("out").tables["posts"][["user_id", "text"]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("posts", []),
        ("tweets", ["tweets"]),
        ("tweets", ["in/tweets/"]),
        ("tweets", ["tweets/*"]),
        (".", ["."]),
        (".", ["*.csv", "*.gz", "eve.json", "cy.txt", "shared.tsv"]),
    ],
)
def test_a_file_for_each_user(bench, folder, names):
    write_files(write_files("in", {"users.csv": USERS}) / folder, FILES)
    finished = bench("data", "import", "in", "--output", "out", *(f"--table={name}=posts" for name in names))
    assert posts() == POSTS
    assert read_corpus("out").rows("users") == 3
    assert "2 empty files" in finished.err
    assert "4 taken from the names of their files" in finished.err
    assert finished.err.count("'via'") == 1


def test_a_folder_for_each_user_and_parts_that_name_no_user(caplog):
    write_files("in", {"ann/t.csv": "text\na", "bo/t.csv": "text\nb"})
    import_corpus("in", "out", tables={"*/t.csv": "posts"})
    assert posts() == [["ann", "a"], ["bo", "b"]]
    assert "Ignoring" not in caplog.text
    write_files("parts", {"posts/part-0.csv": "text\na", "posts/part-1.csv": "text\nb"})
    assert list(read_corpus("parts").tables["posts"]) == ["text"]


def test_long_ids_stay_whole_beside_a_file_without_them():
    folder = write_files("in/posts", {"bo.csv": "text\nb"})
    pd.DataFrame({"post_id": [2**62 + 1], "text": "a"}).to_parquet(folder / "ann.parquet")
    assert read_corpus("in").column("posts", "post_id").tolist() == [str(2**62 + 1), ""]


def test_bad_files_and_rows_are_named_or_skipped():
    write_files("posts", {"ann.csv": "text,likes\na,1\nb,many", "bo.csv": b"text\n\xff", "cy.json": "[{"})
    with pytest.raises(InputError, match=r"(?s)2 of 3 files.*bo\.csv, line 2.*cy\.json"):
        import_corpus("posts", "out")
    import_corpus("posts", "out", skip_bad_rows=True)
    assert posts() == [["ann", "a"]]


def test_too_many_files_are_refused(monkeypatch):
    monkeypatch.setattr(finding, "MAX_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        import_corpus(write_files("posts", FILES), "out")


def test_a_wrong_name_among_many_gives_the_nearest_and_a_count():
    write_files("in", {f"user{number}.csv": "" for number in range(120)})
    with pytest.raises(InputError, match=r"Did you mean 'user77\.csv'.* and 115 more") as error:
        import_corpus("in", "out", tables={"usr77.csv": "posts"})
    assert len(str(error.value)) < 200


@pytest.mark.parametrize(
    ("files", "source", "count"),
    [
        ({"users.csv": "用户id,昵称,性别\n1,甲,女"}, ".", "1 users"),
        ({"people.csv": "名单\n用户id;性别\n1;女"}, "people.csv", "1 users"),
        ({"w.csv": "用户id,正文\n1,早\n2,video\n3,晚"}, "w.csv", "3 posts"),
        ({"w.csv": "user_id,gender,正文\n1,f,早"}, "w.csv", "1 users, 1 posts"),
        (
            {"users.csv": "uid,性别\n1,女", "posts.csv": "time,作者id,Full Text\n,1,a"},
            ".",
            "1 users, 1 posts",
        ),
        ({"users.csv": "uid,gender\n1,f", "posts.csv": "uid,user_id,text\n2,1,a"}, ".", "1 users, 1 posts"),
        ({"t.jsonl": '{"user": {"id": 1}, "full_text": "a"}'}, "t.jsonl", "1 posts"),
        ({"edges.csv": "Source,Target\n1,2"}, "edges.csv", "1 follows"),
        ({"posts/a.csv": "正文\n早", "posts/b.csv": "正文,话题\n晚,夜"}, ".", "2 posts"),
        ({"a.txt": "x", "b.txt": "y", "c.txt": "z"}, ".", "3 posts"),
        ({"users.csv": "id,gender\n1,f"}, ".", "1 users"),
        ({"a.txt": "1 2", "b.json": "{}"}, ".", "1 follows"),
        ({"tweets/a.txt": "x"}, ".", "1 posts"),
    ],
)
def test_the_options_that_a_refusal_gives_then_work(bench, files, source, count):
    command = "data", "import", write_files("in", files) / source, "--output", "out"
    refused = bench(*command)
    assert refused.code == 2
    options = re.findall(r"--(?:column|table) (?:'[^']+'|\S+=\S+)", refused.err)
    assert bench(*command, *shlex.split(" ".join(options))).out.strip() == f"out is ready: {count}"


def test_a_lone_file_of_labels_is_the_users():
    assert import_corpus(write_files("in", {"people.csv": USERS}), "out") == {"users": 3}


def test_own_names_of_files_and_columns_are_mapped(bench):
    tables = small_tables()
    people = tables["users"].rename(columns={"user_id": "id", "gender": "Sex"})
    tweets = tables["posts"].rename(columns={"user_id": "作者", "text": "body"}).assign(text="a summary")
    save_folder("in", {"people": people, "tweets": tweets}, sep=";")
    names = ["作者=user_id", "id=users.user_id", "sex=gender", "body=posts.text"]
    options = [f"--column={name}" for name in names] + [
        "--table=people.csv=users",
        "--table=tweets.csv=posts",
    ]
    assert bench("data", "import", "in", "--output", "out", *options).code == 0
    assert read_corpus("out").digest == Corpus(**tables).digest


def test_one_file_of_posts_with_their_authors_labels_becomes_two_tables():
    tables = small_tables()
    flat = tables["posts"].merge(tables["users"]).rename(columns={"user_id": "author"})
    flat.loc[flat.duplicated("author"), "gender"] = ""
    flat.to_csv("export.csv", index=False)
    assert import_corpus("export.csv", "out", columns={"author": "user_id"}) == {"users": 40, "posts": 120}
    assert read_corpus("out").tables["users"].to_numpy().tolist() == tables["users"].to_numpy().tolist()
    flat.loc[1, "gender"] = "male"
    flat.to_csv("export.csv", index=False)
    with pytest.raises(InputError, match="line 3: user_id '007' is also on line 2, with other values"):
        import_corpus("export.csv", "again", columns={"author": "user_id"})


def test_a_mapping_does_not_displace_another_tables_column_unasked():
    files = {"users.csv": "id,gender\n1,f", "posts.csv": "id,user_id,text\n2,1,hi"}
    with pytest.raises(InputError, match="has both id and user_id"):
        imported("tables", files, columns={"id": "user_id"})
    with pytest.raises(InputError, match=r"--table edges\.csv="):
        import_corpus(write_files(".", {"edges.csv": "user_id,follows_id\n1,2"}) / "edges.csv", "out")


def test_nested_keys_and_a_workbook_of_several_tables():
    Path("dump.jsonl").write_text('{"user": {"id": 7}, "text": "hi"}')
    import_corpus("dump.jsonl", "nested", columns={"user.id": "user_id"})
    assert rows(read_corpus("nested"), "posts", "user_id", "text") == [("7", "hi")]
    with pd.ExcelWriter("all.xlsx") as book:
        for name, frame in small_tables().items():
            frame.to_excel(book, sheet_name=name.title())
    import_corpus("all.xlsx", "out")
    assert read_corpus("out").digest == Corpus(**small_tables()).digest


@pytest.mark.slow
def test_importing_changes_no_cell_and_no_image(demo):
    write_files("in", dict(demo.media))
    for name, frame in demo.tables.items():
        frame.to_parquet(f"in/{name}.parquet")
    import_corpus("in", "out")
    again = read_corpus("out")
    for name, frame in demo.tables.items():
        kept = [column for column in frame if column not in ("image", "video")]
        assert again.tables[name][kept].reset_index(drop=True).equals(frame[kept].reset_index(drop=True))
    assert socialbench.run("hashtag", "knn", again).score == socialbench.run("hashtag", "knn").score
    assert set(again.media_digests.values()) == set(demo.media_digests.values())


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--column=writer=user_id", "has a column 'writer'"),
        ("--column=user_id=author", "write your name first"),
        ("--column=text", "YOURS=OURS"),
        ("--table=post.csv=posts", "Did you mean 'posts.csv'"),
    ],
)
def test_a_mapping_that_fits_nothing_is_refused(bench, option, cause):
    refused = bench("data", "import", save_folder("in", small_tables()), "--output", "out", option)
    assert (refused.code, Path("out").exists()) == (2, False)
    assert cause in refused.err


def test_a_crawl_that_is_given_without_its_format_is_pointed_to_it():
    with pytest.raises(InputError, match="--format weibo"):
        read_corpus(write_files("in", {"users.csv": "用户id,昵称\n1,甲"}))
