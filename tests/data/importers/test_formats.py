from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError, import_corpus, read_corpus
from support.corpora import small_tables
from support.files import save_folder, write_files
from support.sources import SOURCES, author


def imported(style, files, **options):
    import_corpus(write_files("in", files), "out", format=style, **options)
    return read_corpus("out")


def rows(corpus, table, *columns):
    return list(corpus.tables[table][list(columns)].itertuples(index=False, name=None))


def test_pan_keeps_its_parts_and_its_unlabelled_authors():
    corpus = imported("pan", SOURCES["pan"])
    assert rows(corpus, "users", "user_id", "gender", "region", "split") == [
        ("007", "female", "peru", "train"), ("b", "male", "spain", "train"),
        ("c", "female", "peru", "test"), ("d", "", "", "test"),
    ]  # fmt: skip
    assert rows(corpus, "posts", "user_id", "text")[:2] == [
        ("007", "os espero <3 ?a&copy=2"),
        ("007", "¿qué?"),
    ]


def test_pan_2018_brings_its_photos_readable_or_not():
    files = {"en/en.txt": "a:::F:::25-34\n", "en/text/a.xml": author("hi"), "en/text/._a.xml": "junk"}
    files |= {"en/photo/a/a.10.png": b"ten", "en/photo/a/a.2.jpeg": b"two"}
    corpus = imported("pan", files)
    assert rows(corpus, "users", "gender", "age") == [("female", "25-34")]
    assert [Path("out", path).read_bytes() for path in corpus.column("posts", "image")[1:]] == [
        b"two",
        b"ten",
    ]


def test_smp2016_splits_a_status_five_times_and_leaves_relative_times_empty(caplog):
    corpus = imported("smp2016", SOURCES["smp2016"])
    assert rows(corpus, "users", "user_id", "gender", "region", "name") == [
        ("1", "male", "西南", "小明"), ("2", "female", "", ""), ("3", "", "", ""),
    ]  # fmt: skip
    assert rows(corpus, "follows", "user_id", "follows_id") == [("2", "1"), ("9", "1")]
    assert corpus.column("posts", "text").tolist() == ['"好, 很好,,', "早"]
    assert corpus.column("posts", "time")[0] == pd.Timestamp("2015-11-10 09:13:35+08:00").timestamp()
    assert corpus.filled("posts", "time").tolist() == [True, False]
    assert "1 posts have a time such as" in caplog.text


def test_tagrec_reads_the_parts_and_not_the_whole_file_beside_them():
    corpus = imported("tagrec", SOURCES["tagrec"])
    assert rows(corpus, "posts", "item_id", "tags", "split") == [
        ("5", ("a", "b"), "train"),
        ("6", ("c",), "test"),
    ]
    assert import_corpus("in/s.txt", "whole", format="tagrec") == {"posts": 2}


@pytest.mark.parametrize("style", SOURCES)
def test_windows_files_give_the_same_corpus(style):
    clean = imported(style, SOURCES[style]).digest
    saved = {name: text.replace("\n", "\r\n\r\n").encode("utf-16") for name, text in SOURCES[style].items()}
    import_corpus(write_files("windows", saved), "again", format=style)
    assert read_corpus("again").digest == clean


@pytest.mark.parametrize(
    ("style", "changes", "cause"),
    [
        ("pan", {"test/truth.txt": "zz:::male"}, "truth.txt, line 1: author 'zz' has no XML"),
        ("pan", {"test/truth.txt": "c:::male\nc:::female"}, "line 2: author c is listed before"),
        ("pan", {"test/c.xml": "<author><document>"}, r"c.xml: not XML \(.*line 1"),
        ("pan", {"test/c.xml": '<!DOCTYPE a [<!ENTITY e "x">]><author>&e;</author>'}, "XML entities"),
        ("pan", {"test/b.xml": author("x")}, "in another folder too"),
        ("pan", {"es/e.xml": author("x")}, "one language"),
        ("smp2016", {"train/train_labels.txt": "1||m||1990"}, "line 1: not written as"),
        ("smp2016", {"train/train_labels.txt": "1||m||1990||火星"}, "does not start with a province"),
        ("smp2016", {"train/train_status.txt": "1,0,0,web,soon,hi"}, "line 1: time 'soon'"),
        ("tagrec", {"s_test.txt": '"1","6","8","c"'}, "s_test.txt, line 1: not written as"),
        ("tagrec", {"other_train.txt": '"1";"6";"8";"c"'}, "one pair"),
    ],
)
def test_a_bad_source_is_named_and_leaves_nothing(style, changes, cause):
    with pytest.raises(InputError, match=cause):
        imported(style, SOURCES[style] | changes)
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_a_photo_can_not_come_from_outside_the_source():
    write_files("in", {"en.txt": "a:::male", "text/a.xml": author("hi"), "photo/a/a.0.png": b"x"})
    Path("secret").write_text("x")
    Path("in/photo/a/a.1.png").symlink_to("../../../secret")
    with pytest.raises(InputError, match="leads out"):
        imported("pan", {})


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
