import pytest

from socialbench import InputError, import_corpus, read_corpus
from support.files import write_files

PLAIN = [["007", "2"], ["2", "3"]]


def edges(text, name="e.txt", **options):
    import_corpus(write_files("in", {name: text}) / name, "out", **options)
    return read_corpus("out").tables["follows"].fillna(0).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "# A graph\n# FromNodeId\tToNodeId\n007\t2\n2\t3\n",
        "\ufeff% asym\r\n\r\n  007   2 \r\n# later\r\n2 3 # a remark",
        "007, 2\n2,3,\n",
        "007\t2\n2 3\n",
        "007 2 {}\n2 3 {'colour': 'dark red'}\n",
        "007 2 1700000000\n2 3 1700000060\n",
        "source target\n007 2\nsource target\n2 3\n",
        "followee;follower\n2;007\n3;2\n",
        "# target source\n2 007\n3 2\n",
        "follows_id user_id\n2 007\n3 2\n",
        'My graph\nuser_id,follows_id\n"007",2\n2,3\n',
        "sep=,\nkind,Target,Source\nx,2,007\n,,\ny,3,2\n",
        'source,target,note\n007,2,"a, b"\n2,3,\n',
        "My report\n007\t2\n2\t3\n",
        '"ego" "alter"\n"007" "2"\n"2" "3"\n',
        "%%MatrixMarket matrix coordinate pattern general\n7 7 2\n007 2\n2 3\n",
    ],
)
def test_each_form_gives_the_same_edges(text):
    assert edges(text) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "a b 2.5\nb c\n",
        "a b {'weight': 2.5, 'x': 1}\nb c {}\n",
        "a,b,{'x': 1, 'weight': np.float64(2.5)}\nb,c,{}\n",
        "from to weight\na b 2,5\nb c\n",
        "% asym\na b 2.5 1700000000\nb c\n",
    ],
)
def test_a_weight_is_optional(text):
    assert edges(text, "e.edgelist") == [["a", "b", 2.5], ["b", "c", 0]]


@pytest.mark.parametrize("undirected", [False, True])
def test_a_file_that_says_it_is_undirected_is_doubled_once(undirected):
    assert len(edges("# Undirected graph: g.txt\n1 2\n2 3\n", undirected=undirected)) == 4


def test_a_corpus_may_have_an_edge_list_whose_ids_hold_spaces():
    corpus = read_corpus(write_files("in", {"follows.txt": "Ann Lee\tBo\nBo\tCy Wu\n"}))
    assert corpus.tables["follows"].to_numpy().tolist() == [["Ann Lee", "Bo"], ["Bo", "Cy Wu"]]


@pytest.mark.parametrize(
    "text", ["good morning\nlow tide\n", "the tide is low\nmore kelp\n", "7\thello\n8\tworld\n", "7\n8\n"]
)
def test_other_text_is_not_taken_for_edges(text):
    with pytest.raises(InputError, match=r"--table e\.txt=posts"):
        edges(text)


def test_a_table_with_our_header_is_not_taken_for_edges():
    write_files(".", {"a.txt": "user_id\ttext\n1\t2\n", "b.txt": "user_id\tage\n1\t20\n"})
    assert import_corpus("a.txt", "a") == {"posts": 1}
    assert import_corpus("b.txt", "b") == {"users": 1}


@pytest.mark.parametrize("text", ["source,target\n", "# a graph\n", ""])
def test_a_list_without_edges_is_refused(text):
    with pytest.raises(InputError, match=r"no row|empty"):
        edges(text)


def test_bad_lines_are_reported_together_or_skipped():
    text = "# graph\n007 2\n9\n1 2 3 4\n2 3\n4 5 heavy\n"
    with pytest.raises(InputError, match=r"(?s)line 3: '9' is not an edge.*2 rows.*line 6: weight 'heavy'"):
        edges(text)
    assert [edge[:2] for edge in edges(text, skip_bad_rows=True)] == PLAIN


@pytest.mark.parametrize(("name", "mark"), [("follows.csv", ","), ("e.tsv", "\t")])
def test_a_table_that_starts_with_two_numbers_needs_no_header(name, mark):
    import_corpus(write_files("in", {name: f"1{mark}2\n2{mark}3\n"}), "out")
    assert read_corpus("out").tables["follows"].to_numpy().tolist() == [["1", "2"], ["2", "3"]]
