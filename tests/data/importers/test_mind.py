"""`bench data import`, on made-up files in MIND's format."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest

import socialbench
from socialbench import InputError
from socialbench.data.importers import writer
from socialbench.data.io import lines
from support.harness import prepare

NEWS = (
    'N1\tsports\tnews\t"Quoted" start, café\tAn abstract\turl\t[]\t[]\n'
    'N2\thealth\tnews\tAn "open quote\t\turl\t[{"Label": "x"}]\t[]\n'
    "N3\tsports\tgolf\tNA\t\turl\t[]\t[]\n"
    "N4\tsports\tgolf\tFourth\t\turl\t[]\t[]\n"
)
TRAIN = (
    "1\tU1\t11/10/2019 12:00:01 AM\tN2 N1 N3\tN4-0 N2-1\n"
    "2\tU1\t11/9/2019 6:42:51 PM\tN2 N1\tN3-1 N4-0\n"
    "3\tU2\t11/9/2019 7:00:00 PM\t\tN1-0 N2-1\n"
)
DEV = "1\tU1\t11/15/2019 1:00:00 PM\tN2 N1 N4\tN1-0 N3-1\n"


def part(folder, behaviours=TRAIN, news=NEWS, save=str.encode):
    Path(folder).mkdir(parents=True)
    Path(folder, "behaviors.tsv").write_bytes(save(behaviours))
    Path(folder, "news.tsv").write_bytes(save(news))


def imported(source, **options):
    socialbench.import_corpus(source, f"{source}-out", format="mind", **options)
    return socialbench.read_corpus(f"{source}-out")


def test_the_command_makes_a_corpus_that_runs(bench):
    part("mind/MINDsmall_train")
    part("mind/MINDsmall_dev/MINDsmall_dev", DEV)
    done = bench("data", "import", "mind", "--format", "mind", "--output", "corpus")
    assert done.out == "corpus is ready: 5 topics, 4 items, 8 impressions, 3 history\n"
    tables = socialbench.read_corpus("corpus").tables
    assert tables["items"].title.tolist() == ['"Quoted" start, café', 'An "open quote', "NA", "Fourth"]
    assert tables["items"].topics.tolist()[:2] == [("sports/news",), ("health/news",)]
    assert tables["topics"].set_index("topic_id").parent_id["health/news"] == "health"
    shown = tables["impressions"].drop_duplicates("impression_id")
    assert shown.impression_id.tolist() == ["train-1", "train-2", "train-3", "dev-1"]
    assert shown.split.tolist() == ["train"] * 3 + ["test"]
    assert shown.time.tolist()[:2] == [1573344001, 1573324971]
    assert bench("run", "topic-rec", "overlap", "--dataset", "corpus").code == 0


def test_a_history_keeps_its_order_and_reaches_no_earlier_impression():
    part("mind/train")
    part("mind/dev", DEV)
    experiment = prepare("topic-rec", imported("mind"))

    def histories(candidates):
        in_time = dict.fromkeys(candidates.impression[candidates.time.argsort()])
        return [" ".join(experiment.names.items[candidates.histories[impression]]) for impression in in_time]

    assert histories(experiment.problem.train) == ["N2 N1", "", "N2 N1 N3"]
    assert histories(experiment.queries) == ["N2 N1 N3 N2 N4"]


@pytest.mark.parametrize(("candidates", "dev", "answered"), [("N1 N3", "test", 0), ("N1-0 N3-1", "valid", 2)])
def test_dev_is_the_test_unless_the_test_has_its_clicks(candidates, dev, answered):
    part("mind/train")
    part("mind/valid", DEV)
    part("mind/MINDlarge_test", f"1\tU2\t11/16/2019 1:00:00 PM\t\t{candidates}\n")
    shown = imported("mind").tables["impressions"].set_index("impression_id")
    assert set(shown.split["dev-1"]) == {dev}
    assert shown.clicked["test-1"].notna().sum() == answered


@pytest.mark.parametrize(
    ("save", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"), None),
        (lambda text: text.encode("utf-16"), None),
        (lambda text: text.replace("\n", "\t\t\n").rstrip("\n").encode("cp1252"), "windows-1252"),
    ],
)
def test_files_as_people_save_them_give_the_same_corpus_however_they_are_parted(save, encoding, monkeypatch):
    part("clean")
    part("saved", save=save)
    clean = imported("clean")
    monkeypatch.setattr(writer, "_BATCH_ROWS", 1)
    assert imported("saved", encoding=encoding).digest == clean.digest
    assert pq.read_metadata("saved-out/impressions.parquet").num_row_groups == 3


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"behaviours": TRAIN + "4\tU1\n"}, "behaviors.tsv, line 4: 2 fields"),
        ({"behaviours": TRAIN.replace("11/9", "25/9")}, "line 2: time '25/9/2019 6:42:51 PM'"),
        ({"behaviours": TRAIN.replace("N3-1", "N9-1")}, "line 2: news 'N9' is not in news.tsv"),
        ({"behaviours": TRAIN.replace("N3-1", "N3-2")}, "line 2: news 'N3-2'"),
        ({"behaviours": TRAIN + DEV}, "line 4: impression '1' is also on an earlier line"),
        ({"behaviours": "\n"}, "behaviors.tsv is empty"),
        ({"behaviours": TRAIN + "x" * 2000}, "line 4: longer than 1,000"),
        ({"news": NEWS.replace("\tgolf", "")}, "news.tsv, line 3: 7 fields"),
        (
            {"news": NEWS + "N1\tsports\tnews\tOther\t\t\t[]\t[]\n"},
            "news.tsv, line 5: news 'N1' is listed before",
        ),
        ({"news": "\n\n" + NEWS, "save": lambda text: text.encode("cp1252")}, "line 3: not utf-8 text"),
    ],
)
def test_bad_files_are_named_and_leave_nothing(files, message, monkeypatch):
    monkeypatch.setattr(lines, "MAX_CELL_CHARS", 1000)
    part("mind", **files)
    with pytest.raises(InputError, match=message):
        imported("mind")
    assert [path.name for path in Path().iterdir()] == ["mind"]


def test_nothing_is_overwritten_or_guessed(bench):
    part("mind/one")
    part("mind/two")
    part("zipped/train")
    Path("zipped/MINDsmall_dev.zip").touch()
    Path("empty").mkdir()
    for source, output, style, message in [
        ("mind/one", "mind/two", "mind", "exists already"),
        ("mind", "out", "mind", "named like MINDsmall_train"),
        ("empty", "out", "mind", "has no behaviors.tsv"),
        ("zipped", "out", "mind", "MINDsmall_dev.zip gives no behaviors.tsv"),
        ("mind/one", "out", "mnd", "mind"),
    ]:
        done = bench("data", "import", source, "--format", style, "--output", output)
        assert (done.code, message in done.err) == (2, True)
    assert Path("mind/two/behaviors.tsv").read_text() == TRAIN


def test_a_corpus_from_a_later_release_is_refused():
    part("mind")
    imported("mind")
    path = "mind-out/items.parquet"
    pq.write_table(pq.read_table(path).replace_schema_metadata({"socialbench.corpus_format": "3"}), path)
    with pytest.raises(InputError, match=r"corpus format 3\. Upgrade"):
        socialbench.read_corpus("mind-out")
