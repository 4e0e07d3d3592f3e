from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from socialbench.data.corpus import columns
from socialbench.data.corpus.cells.common_forms import read_common
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin

RNG = np.random.default_rng(0)
MOMENTS = pd.to_datetime(RNG.uniform(1e9, 1.9e9, 150), unit="s")
FORMATS = [
    "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S-05:30",
    "%a %b %d %H:%M:%S +0800 %Y", "%d/%m/%Y",
]  # fmt: skip
TIMES = [
    *(cell for form in FORMATS for cell in MOMENTS.strftime(form)),
    *map(str, RNG.integers(10**9, 2 * 10**9, 150)), *map(str, RNG.integers(10**12, 2 * 10**12, 150)),
    "2023-02-30 10:00", "Mon Feb 30 10:00:00 +0000 2023", "Xyz Jan 02 10:00:00 +0000 2023", "0", "", "45000",
]  # fmt: skip
NUMBERS = [
    *map(str, RNG.uniform(-200, 200, 600)), *map(str, RNG.integers(-20, 5000, 300)),
    "1.234", "1,5", "007", "-0", "90.0001", "180", "3万", "n/a",
]  # fmt: skip
ZONES = [None, timezone(timedelta(hours=8)), ZoneInfo("Europe/London")]
CASES = [("time", TIMES, zone) for zone in ZONES]
CASES += [(kind, NUMBERS, None) for kind in ("count", "number", "weight", "latitude", "longitude")]


@pytest.mark.parametrize(("kind", "cells", "zone"), CASES, ids=lambda value: str(value)[:13])
def test_bulk_conversion_gives_what_the_reader_gives(monkeypatch, kind, cells, zone):
    column, options = pd.Series(cells * 2, dtype="str", name="x"), ReadOptions(time_zone=zone)
    assert sum(len(rows) for rows, _ in read_common(cells, kind, options)) > 200
    origins = Origin("file"), Origin("file")
    found = columns.clean_column(column, kind, origins[0], options)
    monkeypatch.setattr(columns, "read_common", lambda *_: ())
    expected = columns.clean_column(column, kind, origins[1], options)
    pd.testing.assert_series_equal(found, expected, check_exact=True)
    assert repr(vars(origins[0])) == repr(vars(origins[1]))
