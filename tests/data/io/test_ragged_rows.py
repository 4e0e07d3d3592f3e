"""No line is lost without being counted, and no piece of a row is read as a row."""

import pytest

from socialbench import read_corpus
from support.files import write_files


@pytest.fixture
def imported(bench):
    def call(name, text, *options):
        write_files(".", {name: text})
        finished = bench("data", "import", name, "--output", "out", *options)
        rows = None if finished.code else read_corpus("out").tables["posts"].to_numpy().tolist()
        return rows, finished.err

    return call


@pytest.mark.parametrize("separator", [",", "\t"])
def test_rows_that_lack_only_unused_columns_are_read_and_counted(imported, separator):
    rows, err = imported("t.csv", "user_id,text,via\nu1,a\nu2,b\nu3,c,web\n".replace(",", separator))
    assert rows == [["u1", "a"], ["u2", "b"], ["u3", "c"]]
    assert "2 rows that lack only unused last columns" in err


def test_every_kind_of_bad_row_is_reported_at_once(imported):
    rows, err = imported("t.csv", 'user_id,text,likes\n1,a\n2,b,3,4\n3,"c"d,1\n4,d,many\n5,e,1\n')
    assert rows is None
    for part in ("line 2: 2 fields", "line 3 (4)", "line 4: ',' expected", "line 5: likes", "--skip-bad"):
        assert part in err


@pytest.mark.parametrize(
    ("name", "text", "more_lines"),
    [
        ("t.csv", 'user_id,text\n1,"open\n8,a\n9,"b"\n', 0),
        ("t.csv", 'user_id,text\n8,a\n1,"open\n9,b\n', 0),
        ("t.csv", 'user_id,text\n1,"he said "no"\nand, then\nleft, sadly"\n8,a\n9,b\n', 2),
        ("t.csv", 'user_id,text\n1,"two\nlines",more\n8,a\n9,b\n', 1),
        ("t.csv", "user_id,text,via\n1,one\nand two,web\n8,a\n9,b\n", 1),
        ("t.tsv", "user_id\ttext\tvia\nann\tone\ntwo\tweb\n8\ta\tweb\n9\tb\tweb\n", 1),
        ("t.tsv", "user_id\ttext\n8\ta\n1\tone\n\ntwo\nthree\n9\tb\n", 2),
        ("t.tsv", "text\tuser_id\na\t8\none\ntwo\t1\nb\t9\n", 1),
    ],
)
def test_skipping_a_bad_row_leaves_out_all_of_it_and_no_other(imported, name, text, more_lines):
    rows, err = imported(name, text, "--skip-bad-rows")
    assert rows == [["8", "a"], ["9", "b"]]
    assert "Skipped as bad" in err
    assert (f"{more_lines} more lines" in err) == bool(more_lines)


def test_two_stray_quotes_that_enclose_rows_are_counted(imported):
    rows, err = imported("t.csv", 'user_id,text\n1,"open\n2,a\n3,six feet 2"\n4,"two\nlines, here"\n')
    assert len(rows) == 2
    assert "2 lines that look like rows, but lie inside a quoted cell (the first cell is on line 2)" in err


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("post_id,user_id,text,likes", []),
        ("id,user_id,微博正文,点赞数", ["--format", "weibo"]),
        ("id,author_id,text,public_metrics.like_count", ["--format", "twitter"]),
    ],
)
def test_a_row_of_dashes_or_of_totals_is_no_post(imported, header, options):
    text = f"{header}\n,,,-\n1,7,a,2\n2,7,Total,3\nTotal,,,5\n"
    rows, err = imported("t.csv", text, "--skip-bad-rows", *options)
    assert rows == [["1", "7", "a", 2], ["2", "7", "Total", 3]]
    assert "line 5: a row of totals" in err
    assert "1 rows of only dashes" in err
