import json
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import socialbench
from socialbench import registry

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "pyarrow", "numba", "torch", "requests"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run gendre onehot", "Did you mean 'gender'"),
        ("run gender one-hot", "Did you mean 'onehot'"),
        ("run gender vsm", "not a method of task gender"),
        ("run gender onehot --dataset pan17", "Did you mean 'pan17-es'"),
        ("run gender onehot --dataset ./nowhere", "not a folder"),
        ("run gender onehot --set word=5", "Did you mean 'words'"),
        ("run gender onehot --set words=many", "words=many"),
        ("run gender onehot --set words=0", "words=0"),
        ("run gender onehot --set c=nan", "c=nan"),
        ("run gender onehot --set words", "KEY=VALUE"),
        ("run gender onehot --set words=1 --set words=2", "two values"),
        ("run gender majority --set words=1", "there are none"),
        ("run gender onehot --protocol evalute=valid", "Did you mean 'evaluate'"),
        ("run gender onehot --protocol evaluate=validation", "Did you mean 'valid'"),
        ("run gender onehot --seed -1", "seed"),
        ("run gender onehot --encoding big5", "only to a folder"),
        ("run gender onehot --datset demo", "--dataset"),
        ("suite quik", "Did you mean 'quick'"),
        ("suite quick --jobs 0", "1 or more"),
        ("check missing.toml", "not a file"),
        ("show tfidf", "Did you mean 'tfidf-svm'"),
        ("list method", "Did you mean 'methods'"),
        ("data fetch bibsonmy", "Did you mean 'bibsonomy'"),
        ("leaderboard", "no records"),
        ("leaderboard --format cvs", "Did you mean 'csv'"),
        ("leaderbord", "leaderboard"),
    ],
)
def test_a_mistake_exits_2_with_the_way_out(bench, command, message):
    refused = bench(*command.split())
    assert (refused.code, refused.out) == (2, "")
    assert message in refused.err


def test_a_results_path_that_is_a_file_exits_2(bench):
    Path("taken").touch()
    refused = bench("run", "gender", "majority", "--results", "taken")
    assert refused.code == 2
    assert "taken" in refused.err


@pytest.mark.parametrize(
    "arguments", [["--help"], ["list"], ["list", "methods", "--json"], ["run", "--help"]]
)
def test_help_and_list_import_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "socialbench", *arguments]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY


def test_json_is_the_record_and_nothing_else(bench):
    record = json.loads(bench("run", "gender", "majority", "--json").out)
    fixed = (
        "format task dataset method settings protocol seed metrics intervals counts seconds peak_memory_mb "
        "cached predictions digests versions hardware aggregates"
    )
    assert set(record) >= set(fixed.split())
    assert Path(record["predictions"]).is_file()
    assert record["peak_memory_mb"] > 10


def test_every_output_marks_demo_as_simulated(bench, demo):
    for command in (
        "run gender majority",
        "leaderboard",
        "data describe demo",
        "data fetch demo",
        "show demo",
        "list datasets",
    ):
        assert "simulated" in bench(*command.split()).out.lower(), command
    record = socialbench.run("gender", "majority", demo)
    assert record.simulated
    assert "simulated" in repr(record)
    assert pq.read_schema(record.predictions).metadata[b"socialbench.simulated"] == b"true"


def test_everything_listed_can_be_shown(bench):
    listing = json.loads(bench("list", "--json").out)
    assert list(listing) == ["tasks", "methods", "datasets", "suites"]
    for entry in (entry for entries in listing.values() for entry in entries):
        assert len(bench("show", entry["name"]).out) > 100
    assert "words=10000" in bench("show", "onehot").out
    assert len(listing["methods"]) == len(registry.methods())
