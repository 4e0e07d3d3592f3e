"""A file of predictions, whose rows are matched to a task's queries one for one."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from socialbench.core.arrays import Floats, Ints
from socialbench.data.corpus.columns import clean_column
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.report import refuse_faults, report
from socialbench.data.corpus.schema import ColumnKind
from socialbench.data.io.compression import ending
from socialbench.data.io.csv_writer import unescape_formula
from socialbench.data.io.file_types import read_table
from socialbench.data.io.headings import Headings
from socialbench.errors import InputError, listed

log = logging.getLogger(__name__)

_COLUMNS: dict[str, ColumnKind] = {
    "impression_id": "id", "user_id": "id", "item_id": "id", "post_id": "id", "time": "time",
    "predicted": "text", "cluster": "count", "words": "ids", "tags": "tags", "score": "number",
    "no_input": "text",
}  # fmt: skip
_HEADINGS = Headings(_COLUMNS, prefixes=tuple(word + mark for word in ("score", "weight") for mark in ":._"))
# What rounding to two decimals can cost a column.
_ROUNDING = 0.005


class Submission:
    def __init__(self, path: Path, encoding: str) -> None:
        frame, self.origin = read_table(path, _HEADINGS, encoding)
        report([self.origin])
        self._lines = frame.index
        self._is_delimited = ending(path) in (".csv", ".tsv")
        self._columns: dict[str, Any] = {}
        for position, heading in enumerate(frame.columns):
            if name := _HEADINGS.column(heading):
                if name in self._columns:
                    raise InputError(f"{path}: two columns are named {name}.")
                self._columns[name] = frame.iloc[:, position].rename(name)
        unused = [repr(name) for name in frame.columns if str(name).strip() and not _HEADINGS.column(name)]
        if unused:
            log.warning("%s: ignoring the columns %s.", path, listed(unused, 30))
        self._rows: Ints = np.arange(len(frame))

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def prefixed(self, word: str) -> dict[str, str]:
        """The columns such as score:female, by what follows the word and its mark."""
        found = (name for name in self._columns if name.lower().startswith(word) and name not in _COLUMNS)
        return {name[len(word) + 1 :].strip(): name for name in found}

    def column(self, name: str) -> NDArray[Any]:
        """A column's values, in the order of the queries once `match` has been called."""
        if name not in self._columns:
            raise InputError(f"{self.origin.name}: no column {name}.")
        # Another separator gives a tag that training lacks, which is refused by name.
        options = ReadOptions(separator="|" if name == "tags" else None)
        values = clean_column(self._columns[name], _COLUMNS.get(name, "number"), self.origin, options)
        refuse_faults([self.origin])
        return np.asarray(values.to_numpy()[self._rows])

    def unescaped(self, text: str, known: Any) -> str:
        """Drops the ' that our CSV files put before what a spreadsheet would run."""
        return unescape_formula(text) if self._is_delimited and text not in known else text

    def match(self, wanted: dict[str, NDArray[Any]]) -> None:
        """Puts the rows in the order of `wanted`. Queries that agree in all its columns are taken in turn."""
        asked = pd.DataFrame(wanted)
        given = pd.DataFrame({name: self.column(name) for name in wanted})
        for name in wanted.keys() - {"time"}:
            known = set(wanted[name])
            given[name] = [self.unescaped(text, known) for text in given[name]]
        asked, given = (
            ids.assign(turn=ids.groupby(list(wanted), dropna=False).cumcount()) for ids in (asked, given)
        )
        if not len(given):
            raise InputError(f"{self.origin.name} has no rows.")
        rows = pd.MultiIndex.from_frame(given).get_indexer(pd.MultiIndex.from_frame(asked))
        advice = "Give bench split and bench score the same dataset and protocol"
        if len(extra := np.setdiff1d(self._rows, rows)):
            row = given.iloc[extra[0]]
            cause = "is there twice" if row["turn"] else f"is not one of the rows to answer. {advice}"
            raise self.error(int(extra[0]), f"{_described(row)} {cause}")
        if len(missing := np.flatnonzero(rows < 0)):
            raise InputError(
                f"{self.origin.name} lacks {len(missing):,} of the {len(asked):,} rows to answer, such as "
                f"{_described(asked.iloc[missing[0]])}."
            )
        self._rows = rows.astype(np.int64)

    def probabilities(self, names: list[str], whole: bool = True) -> Floats:
        """Queries by those columns. If `whole`, each row sums to one."""
        scores = np.column_stack([self.column(name) for name in names]).astype(float)
        self.refuse(np.isnan(scores).any(axis=1), "a score is empty or not a number")
        self.refuse(((scores < -1e-6) | (scores > 1 + 1e-6)).any(axis=1), "a probability is outside 0 to 1")
        if whole:
            gap = np.abs(scores.sum(axis=1) - 1)
            self.refuse(gap > min(_ROUNDING * len(names), 0.1) + 1e-9, "the probabilities do not sum to one")
        return scores

    def refuse(self, is_wrong: Any, cause: str) -> None:
        if is_wrong.any():
            raise self.error(int(np.flatnonzero(is_wrong)[np.argmin(self._rows[is_wrong])]), cause)

    def error(self, query: int, cause: str) -> InputError:
        return self.origin.error(self._lines[self._rows[query]], cause)


def _described(row: "pd.Series[Any]") -> str:
    return ", ".join(f"{name} {str(value)[:60]!r}" for name, value in row.drop("turn").items())
