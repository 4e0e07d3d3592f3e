"""The `Corpus` type."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from socialbench.cache.digests import digest_arrays, digest_json
from socialbench.core.arrays import Texts
from socialbench.data.corpus.cleaning import clean_table
from socialbench.data.corpus.columns import blank
from socialbench.data.corpus.foreign_keys import check_foreign_keys
from socialbench.data.corpus.graphs import both_ways, graph_of, tables_of
from socialbench.data.corpus.hierarchy import check_hierarchy
from socialbench.data.corpus.media import MediaSource, digest_media
from socialbench.data.corpus.options import ReadOptions
from socialbench.data.corpus.origin import Origin
from socialbench.data.corpus.repeats import merge_repeats
from socialbench.data.corpus.report import report
from socialbench.data.corpus.schema import TABLES
from socialbench.data.corpus.tags import complete_tags, tags_in
from socialbench.errors import InputError, unknown_name
from socialbench.text.chunks import as_arrow

if TYPE_CHECKING:
    import networkx as nx


class Corpus:
    """Validated tables of users, posts and the rest, as in `Corpus(users=frame, posts=frame)`.

    `media` is the folder that `image` and `video` paths lie in, or those files' contents by path.
    Its tables never change: it copies the frames that it is given, and hands out copies.
    """

    def __init__(
        self,
        *,
        name: str = "corpus",
        media: str | PathLike[str] | Mapping[str, bytes] | None = None,
        **tables: pd.DataFrame,
    ) -> None:
        self.name = name
        self.simulated = False
        self.media: MediaSource = Path(media) if isinstance(media, str | PathLike) else dict(media or {})
        self.media_digests: dict[str, str] = {}
        """The digest of every image and video that a post names, by path."""
        self._origins = {table: Origin(table) for table in TABLES}
        self._tables: dict[str, pd.DataFrame] = {}
        self._ids: dict[tuple[str, str], NDArray[Any]] = {}
        self._read(_numbered(tables), ReadOptions())
        report(self._origins.values())

    @classmethod
    def from_files(
        cls, name: str, media: Path, tables: Mapping[str, tuple[pd.DataFrame, Origin]], options: ReadOptions
    ) -> Self:
        """A corpus from cells as files hold them, each table indexed as its `Origin` numbers the rows."""
        corpus = cls(name=name, media=media)
        corpus._read(tables, options)
        report(corpus._origins.values(), options.skip_bad_rows)
        return corpus

    @classmethod
    def restore(
        cls, name: str, tables: Mapping[str, pd.DataFrame], media: Mapping[str, bytes], digest: str
    ) -> Self:
        """A corpus from tables that are already clean."""
        corpus = cls(name=name, media=media)
        corpus._tables, corpus.digest = dict(tables), digest
        corpus._digest_media()
        return corpus

    @classmethod
    def from_networkx(cls, graph: "nx.Graph[Any]", name: str = "corpus", **tables: pd.DataFrame) -> Self:
        """Nodes are users, with attributes such as `gender`; edges are follows, with an optional `weight`.

        Other tables are given by keyword. A `users` table takes the place of the nodes' attributes.
        """
        corpus = cls(name=name, media=None)
        options = ReadOptions(undirected=not graph.is_directed() and "follows" not in tables)
        corpus._read(tables_of(graph) | _numbered(tables), options)
        report(corpus._origins.values())
        return corpus

    def to_networkx(self) -> "nx.DiGraph[str]":
        """Who follows whom, with the columns of `users` as node attributes."""
        return graph_of(self._tables)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table: self._tables[table].copy(deep=False) for table in TABLES if table in self._tables}

    def rows(self, table: str) -> int:
        return len(self._tables.get(table, ()))

    def column(self, table: str, name: str) -> NDArray[Any]:
        """A column's values, all blank if the table lacks it. Blank is "", NaN or (), by its kind."""
        if name in self._tables.get(table, ()):
            if TABLES[table].columns[name] not in ("id", "user"):
                return self._tables[table][name].to_numpy(copy=True)
            # Rows with the same id share one string, to save memory.
            if (table, name) not in self._ids:
                codes, ids = pd.factorize(self._tables[table][name])
                self._ids[table, name] = np.asarray(ids, object)[codes]
            return self._ids[table, name].copy()
        empty = blank(TABLES[table].columns[name])
        values = np.empty(self.rows(table), float if isinstance(empty, float) else object)
        values.fill(empty)
        return values

    def texts(self, table: str, name: str) -> Any:
        """A text column as an Arrow array, which costs no Python string for each row."""
        if name in self._tables.get(table, ()):
            return as_arrow(self._tables[table][name])
        return pa.repeat(pa.scalar("", pa.large_string()), self.rows(table))

    def _is_text(self, table: str, name: str) -> bool:
        return isinstance(blank(TABLES[table].columns[name]), str)

    def filled(self, table: str, name: str) -> NDArray[np.bool_]:
        """Which cells of a column are not blank."""
        if self._is_text(table, name):
            return np.asarray(pc.binary_length(self.texts(table, name))) > 0
        values = self.column(table, name)
        return values.astype(bool) if values.dtype == object else ~np.isnan(values)

    def has(self, table: str, name: str) -> bool:
        return name in self._tables.get(table, ()) and bool(self.filled(table, name).any())

    def row_error(self, table: str, position: int, cause: str) -> InputError:
        """An error that names the file and line of the table's row at `position`."""
        return self._origins[table].error(self._tables[table].index[position], cause)

    def post_tags(self) -> Texts:
        """Each post's tags as a tuple: the `tags` column, or else the hashtags in its text."""
        return (
            self.column("posts", "tags")
            if self.has("posts", "tags")
            else tags_in(self.texts("posts", "text"))
        )

    def _read(self, tables: Mapping[str, tuple[pd.DataFrame, Origin]], options: ReadOptions) -> None:
        for table, (frame, origin) in tables.items():
            self._origins[table] = origin
            self._tables[table] = merge_repeats(table, clean_table(table, frame, origin, options), origin)
        check_hierarchy(self._tables, self._origins)
        check_foreign_keys(self._tables, self._origins)
        if options.undirected and "follows" in self._tables:
            self._tables["follows"] = both_ways(self._tables["follows"])
        self._digest_media()
        if "posts" in self._tables:
            self._tables["posts"] = complete_tags(self._tables["posts"], self._origins["posts"], options)

    def _digest_media(self) -> None:
        if "posts" in self._tables:
            self._tables["posts"], self.media_digests = digest_media(
                self._tables["posts"], self.media, self._origins["posts"]
            )

    @cached_property
    def digest(self) -> str:
        """Identifies the content, whatever file type, separator or encoding it was saved with."""
        columns = {
            f"{table}.{name}": digest_arrays(
                [(self.texts if self._is_text(table, name) else self.column)(table, name)]
            )
            for table, frame in self._tables.items()
            for name in frame.columns
        }
        return digest_json([columns, self.media_digests])

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(frame)} {table}" for table, frame in self.tables.items())
        return f"<Corpus {self.name!r}: {sizes}>"


def _numbered(tables: Mapping[str, pd.DataFrame]) -> dict[str, tuple[pd.DataFrame, Origin]]:
    for table, frame in tables.items():
        if table not in TABLES:
            raise unknown_name("table", table, TABLES)
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"{table} must be a pandas data frame, not {type(frame).__name__}.")
    return {
        table: (frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), Origin(table))
        for table, frame in tables.items()
    }
