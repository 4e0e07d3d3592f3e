"""What a release stored opens whole in every later one."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import socialbench
from helpers import ROOT
from socialbench.digests import digest_bytes
from socialbench.records import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_stored_runs_open_whole_and_rank(version):
    folder = ROOT / "tests" / "stored" / f"format-{version}"
    (record,) = socialbench.load_records(folder)
    predictions = Path(record.predictions)
    stored = json.loads(predictions.with_suffix(".json").read_text())
    assert json.loads(record.to_json()).items() >= (stored | {"predictions": str(predictions)}).items()
    assert digest_bytes(predictions.read_bytes()) == record.digests.predictions
    assert pq.read_table(predictions).num_rows == record.counts["test"]
    assert socialbench.leaderboard(folder)[0].rows[0].score == record.score
