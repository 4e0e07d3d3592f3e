"""Converting the commonest forms of numbers and times in bulk, since such columns repeat few cells."""

from collections.abc import Iterator
from datetime import UTC, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialbench.core.arrays import Floats, Ints
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.schema import ColumnKind
from socialbench.text.chunks import as_arrow, matches

_DECIMAL = r"\d{1,15}(?:\.\d{1,20})?"
_MINUTE = r"(?:[01]\d|2[0-3]):[0-5]\d"
_YEAR, _OFFSET = r"(?:19[89]|20\d)\d", r"[+-](?:0\d|1[0-4]):?[0-5]\d"
_ISO = rf"{_YEAR}-\d\d-\d\d[ T]{_MINUTE}(?::[0-5]\d(?:\.\d{{1,6}})?)?"
_TWITTER = rf"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) ([A-Z][a-z]+) (\d\d) ({_MINUTE}:[0-5]\d) ({_OFFSET}) ({_YEAR})"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Each kind's forms, with what the number is divided by. A date has None.
_FORMS: dict[ColumnKind, dict[str, int | None]] = {
    "count": {r"\d{1,15}": 1},
    "number": {f"-?{_DECIMAL}": 1},
    "weight": {_DECIMAL: 1},
    "latitude": {r"-?[0-8]?\d(?:\.\d{1,20})?": 1},
    "longitude": {r"-?(?:1[0-7]|\d)?\d(?:\.\d{1,20})?": 1},
    "time": {
        r"1\d{9}(?:\.\d{1,9})?": 1,
        r"1\d{12}": 1000,
        _ISO: None,
        f"{_ISO}(?:Z|{_OFFSET})": None,
        _TWITTER: None,
    },
}
_FEW_CELLS = 500


def read_common(cells: list[Any], kind: ColumnKind, options: ReadOptions) -> Iterator[tuple[Ints, Floats]]:
    """For each form that some cells have, their positions and values. The column's reader gives the same."""
    if kind not in _FORMS or len(cells) <= _FEW_CELLS:
        return
    texts, offset = as_arrow(cells), (options.time_zone or UTC).utcoffset(None)
    for form, divisor in _FORMS[kind].items():
        # A zone with summer time has no one offset.
        if form == _ISO and offset is None:
            continue
        rows = np.flatnonzero(matches(texts, f"^{form}$"))
        if divisor:
            values = np.asarray(texts.take(rows).cast(pa.float64())) / divisor
        else:
            written = _as_iso(texts.take(rows)) if form == _TWITTER else texts.take(rows)
            times = pd.to_datetime(np.asarray(written), format="ISO8601", utc=True, errors="coerce")
            rows, times = rows[times.notna()], times.dropna()
            times -= offset if form == _ISO and offset else timedelta()
            values = times.as_unit("us").astype("int64").to_numpy() / 1e6
        if len(rows):
            yield rows, values


def _as_iso(times: Any) -> Any:
    times = pc.replace_substring_regex(times, _TWITTER, r"\5-\1-\2T\3\4")
    for number, month in enumerate(_MONTHS, 1):
        times = pc.replace_substring(times, f"-{month}-", f"-{number:02}-")
    return times
