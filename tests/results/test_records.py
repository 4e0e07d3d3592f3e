"""A damaged record is neither ranked nor reused."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError
from support.corpora import small_tables
from support.files import ROOT


def change(path, edit):
    fields = json.loads(path.read_text())
    edit(fields)
    path.write_text(json.dumps(fields))


EDITS = {
    "a digit": lambda fields: fields["metrics"].update(macro_f1=0.3334),
    "a replicate lost": lambda fields: fields["replicates"]["macro_f1"].pop(),
    "another metric's replicate lost": lambda fields: fields["replicates"]["auc"].pop(),
    "a count lost": lambda fields: fields["counts"].pop("folds"),
    "no number": lambda fields: fields["metrics"].update(auc=float("nan")),
}
SUBTLE_EDITS = {
    "a replicate": lambda fields: fields["replicates"]["auc"].__setitem__(7, 0.51),
    "the time": lambda fields: fields.update(seconds=9.0),
    "the format": lambda fields: fields.update(format=1),
    "the checksum lost": lambda fields: fields.pop("checksum"),
}


def run():
    record = socialbench.run("gender", "majority", Corpus(**small_tables()))
    return record, Path(record.predictions).with_suffix(".json")


@pytest.mark.parametrize("name", EDITS | SUBTLE_EDITS)
def test_a_changed_record_is_named_and_its_run_repeated(bench, name):
    first, path = run()
    change(path, (EDITS | SUBTLE_EDITS)[name])
    refused = bench("leaderboard")
    assert (refused.code, path.name in refused.err) == (2, True)
    again, _ = run()
    assert (again.cached, again.metrics) == (False, first.metrics)


def test_edits_survive_the_repeated_run():
    record, path = run()
    change(path, lambda fields: fields.update(note="mine"))
    pd.read_parquet(record.predictions).assign(note="mine").to_parquet(record.predictions)
    run()
    assert "mine" in path.with_suffix(".edited.json").read_text()
    assert "note" in pd.read_parquet(path.with_suffix(".edited.parquet"))


def test_other_spacing_and_line_ends_do_no_harm():
    _, path = run()
    path.write_bytes(
        json.dumps(json.loads(path.read_text()), indent=4, sort_keys=True).encode().replace(b"\n", b"\r\n")
    )
    assert run()[0].cached


@pytest.mark.parametrize("name", EDITS)
def test_a_record_without_a_checksum_is_checked_for_sense(name):
    (path,) = shutil.copytree(ROOT / "tests/stored/format-1", Path("old")).glob("*.json")
    change(path, EDITS[name])
    with pytest.raises(InputError, match="damaged"):
        socialbench.leaderboard("old")
