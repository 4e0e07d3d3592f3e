"""A repeated run keeps what its user has added to its files."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus
from support.corpora import small_tables
from support.files import add_column, add_parquet_column, append, save_folder
from support.harness import run_of

pytestmark = pytest.mark.usefixtures("no_receipts")
SUITE = '[[run]]\ntasks = ["interests"]\ndatasets = ["topics"]\nmethods = ["vsm"]\n'


@pytest.fixture
def interests():
    texts = [f"{words} word{n}" for words in ("cat dog pet fur", "bank loan cash tax") for n in range(20)]
    posts = {"user_id": ["a", "b"] * 20, "text": texts, "category": ["pets"] * 20 + ["money"] * 20}
    return save_folder("topics", {"posts": pd.DataFrame(posts)})


@pytest.mark.slow
@pytest.mark.parametrize("way", ["forced", "a lost report", "suite", "another machine"])
def test_notes_in_a_report_survive_a_repeated_run(bench, interests, way):
    first = socialbench.run("interests", "vsm", interests)
    fresh = (path := Path(first.reports["clusters"])).read_bytes()
    add_column(path)
    noted = path.read_bytes()
    for _ in range(2):
        if way == "suite":
            Path("suite.toml").write_text(SUITE)
            assert bench("suite", "suite.toml", "--force").code == 0
        elif way == "another machine":
            socialbench.run("interests", "vsm", interests, results="there")
            made = {file.name: file.read_bytes() for file in Path("there").iterdir()}
            run_of(interests, "results/local").files.receive(made)
        else:
            if way == "a lost report":
                Path(first.reports["users"]).unlink()
            assert not socialbench.run("interests", "vsm", interests, force=way == "forced").cached
    record = socialbench.run("interests", "vsm", interests)
    assert path.read_bytes() == noted
    assert (record.cached, record.created > first.created) == (True, True)
    assert Path(record.reports["clusters"]).read_bytes() == fresh
    assert len(list(path.parent.glob("*.csv"))) == 3


def test_an_untouched_report_is_replaced_with_or_without_its_receipt(interests):
    first = socialbench.run("interests", "vsm", interests)
    for folder in ("state", "cache"):
        shutil.rmtree(folder, ignore_errors=True)
    assert socialbench.run("interests", "vsm", interests, force=True).reports == first.reports
    # As after a change to the method.
    files = run_of(interests, "results/local").files
    made = {file.name: file.read_bytes() for file in Path("results/local").iterdir()}
    files.receive(made | {Path(first.reports["users"]).name: b"other"})
    assert Path(first.reports["users"]).read_bytes() == b"other"


def test_edited_predictions_of_a_run_are_kept_and_damaged_ones_are_not():
    def run():
        return Path(socialbench.run("gender", "majority", Corpus(**small_tables())).predictions)

    run().write_bytes(b"damaged")
    for _ in range(2):
        add_parquet_column(run())
    has_note = ["note" in pd.read_parquet(path) for path in sorted(run().parent.glob("*.parquet"))]
    assert has_note == [True, True, False]


def test_notes_in_a_failure_file_are_kept(interests):
    run = run_of(interests, "out")
    for cause in ("first", "second"):
        run.files.save_failure(cause)
    append(run.files.failure, ", since the disk was full")
    run.files.save_failure("third")
    socialbench.run("interests", "vsm", interests, results="out")
    assert [path.read_text() for path in Path("out").glob("*.txt")] == ["second, since the disk was full"]
