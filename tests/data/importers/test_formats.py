from pathlib import Path

import pandas as pd
import pytest

from socialbench import InputError, import_corpus, read_corpus
from support.files import write_files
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
