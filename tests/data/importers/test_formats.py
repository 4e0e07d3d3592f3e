from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError, import_corpus, read_corpus
from support.corpora import small_tables
from support.files import save_folder, write_files
from support.sources import SOURCES, imported, rows


def test_smp2016_splits_a_status_five_times_and_leaves_relative_times_empty(caplog):
    corpus = imported("smp2016", SOURCES["smp2016"])
    assert rows(corpus, "users", "user_id", "gender", "region", "name") == [
        ("1", "male", "西南", "小明"), ("2", "female", "", ""), ("3", "", "", ""),
    ]  # fmt: skip
    assert rows(corpus, "follows", "user_id", "follows_id") == [("2", "1"), ("9", "1")]
    assert corpus.column("posts", "text").tolist() == ['"好, 很好,,', "早"]
    assert corpus.column("posts", "time")[0] == pd.Timestamp("2015-11-10 09:13:35+08:00").timestamp()
    assert corpus.filled("posts", "time").tolist() == [True, False]
    assert "time: 1 naming no day or year, left empty" in caplog.text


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


@pytest.mark.parametrize(
    ("style", "changes", "causes"),
    [
        (
            "smp2016",
            {
                "train/train_labels.txt": "5||x||1990||四川\n6||m||old||火星\n7||m\n"
                "8||m||1990||四川\n8||f||1990||四川\n",
                "train/train_info.txt": "9\n",
                "train/train_status.txt": "1,0,0,web,soon,hi\n1,0,0,web,later,ho\n1,hm\n",
            },
            [
                "labels.txt, line 3: gender 'x'",
                "labels.txt, line 4: birth year 'old'",
                "labels.txt, line 4: '火星' does not",
                "labels.txt, line 5: not written as",
                "labels.txt, line 7: user '8' is listed before",
                "info.txt, line 3: not written as",
                "status.txt, line 3: time 'soon'",
                "2 rows have this fault, such as line 4 ('later')",
                "status.txt, line 5: not written as",
            ],
        ),
        (
            "tagrec",
            {"s_test.txt": '"1","6"\n"1";"7";"soon";"c"\n"1.29E+18";"7";"828441699";"c"\n'},
            ["s_test.txt, line 2: not written as", "line 3: time 'soon'", "line 4: user_id '1.29E+18'"],
        ),
        (
            "mind",
            {
                "news.tsv": "N3\tshort\nN1\tother\t\tOther\t\t\t[]\t[]\n",
                "behaviors.tsv": "2\tU2\tnoon\tN3\tN1-1\n3\n",
            },
            [
                "news.tsv, line 3: 2 fields",
                "news.tsv, line 4: news 'N1' is listed before",
                "behaviors.tsv, line 2: time 'noon'",
                "behaviors.tsv, line 2: news 'N3' is not in",
                "behaviors.tsv, line 3: 1 fields",
            ],
        ),
    ],
)
def test_all_faults_are_reported_at_once_and_can_be_skipped(style, changes, causes, caplog):
    clean = imported(style, SOURCES[style]).digest
    write_files("in", {name: SOURCES[style][name] + lines for name, lines in changes.items()})
    with pytest.raises(InputError, match="--skip-bad-rows") as refused:
        import_corpus("in", "again", format=style)
    import_corpus("in", "again", format=style, skip_bad_rows=True)
    assert [cause for cause in causes if cause not in str(refused.value) or cause not in caplog.text] == []
    assert read_corpus("again").digest == clean


def test_smp2016_counts_back_from_the_crawl_in_the_zone_that_is_given():
    corpus = imported("smp2016", SOURCES["smp2016"], crawled="2016-06-28T12:00", time_zone="+09:00")
    moments = ["2015-11-10 09:13:35+09:00", "2016-06-28 11:55+09:00"]
    assert corpus.column("posts", "time").tolist() == [pd.Timestamp(text).timestamp() for text in moments]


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
