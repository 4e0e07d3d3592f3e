"""Matching a file's headings to the columns that are wanted."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from socialbench.data.corpus.schema import TABLES, ColumnKind, name_key
from socialbench.data.corpus.synonyms import likely_columns
from socialbench.errors import InputError, listed


class NoHeaderError(InputError):
    """No line names the columns. `written` has the cells of the line that is likeliest to be the header."""

    def __init__(self, message: str, written: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.written = written


@dataclass(frozen=True)
class Headings:
    kinds: Mapping[str, ColumnKind]
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The column for each of the user's own headings."""
    prefixes: tuple[str, ...] = ()
    """Headings that start with one of these are kept as they are, such as score:female."""
    table: str = ""
    shared: tuple[str, ...] = ()
    """Those of `renamed` that may be meant for another table."""

    @classmethod
    def of(cls, table: str) -> Self:
        return cls(TABLES[table].columns, table=table)

    def column(self, heading: object) -> str | None:
        text = str(heading).strip(' "\n\ufeff')
        if text.lower().startswith(self.prefixes):
            return text
        return self._by_key.get(name_key(text))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        # The user's own names come last, and so win.
        names = {name_key(name): name for name in self.kinds}
        return names | {name_key(key): name for key, name in self.renamed.items()}

    def count(self, headings: Iterable[object]) -> int:
        """How many columns a row would name, if it were the header."""
        return len({self.column(heading) for heading in set(headings)} - {None})

    def likely(self, headings: Sequence[str]) -> dict[str, str]:
        """The column that each unknown heading probably is, of those that no heading names."""
        unknown = [heading.strip(' "\n\ufeff') for heading in headings if not self.column(heading)]
        return likely_columns(unknown, self.kinds.keys() - set(map(self.column, headings)))

    def find(self, rows: Sequence[Sequence[str]], file: object) -> int:
        """Which of a file's first rows is its header: the first with the most known names."""
        counts = [self.count(row) for row in rows]
        best = counts.index(most := max(counts))
        if most > 1:
            return best
        # Below a header of other names, a cell such as "video" must not pass for one.
        above = [row for row in rows[:best] if len(row) == len(rows[best])] if most else rows
        other = max(above, key=lambda row: len(self.likely(row)), default=())
        if most and len(self.likely(other)) <= most + len(self.likely(rows[best])):
            return best
        raise self.not_found(file, other if self.likely(other) else max(rows[:2], key=len))

    def not_found(self, file: object, written: Sequence[str] = ()) -> NoHeaderError:
        message = f"{file}: no header found. One line must name the columns, from: {', '.join(self.kinds)}."
        if cells := [cell.strip(' "\n\ufeff') for cell in written if cell.strip()]:
            message += f" It has: {listed(cells)}."
        if self.table == "follows":
            message += " An edge list needs none, if its name ends in .txt."
        return NoHeaderError(message, cells)

    def rename(self, written: Sequence[str], file: object) -> list[str]:
        """A mapped column replaces one of the same name, unless the mapping may be for another table."""
        targets = {name_key(heading): column for heading, column in self.renamed.items()}
        keys = [name_key(name) for name in written]
        replaced = {name_key(targets[key]) for key in keys if key in targets} - set(targets)
        for heading in self.shared:
            column = self.renamed[heading]
            if name_key(heading) in keys and name_key(column) in replaced & set(keys):
                option = shlex.quote(f"{heading}=TABLE.{column}")
                raise InputError(
                    f"{file} has both {heading} and {column}. Say which table is meant, as in "
                    f"--column {option}."
                )
        return [
            targets.get(key, f"{name} (replaced by --column)" if key in replaced else name)
            for name, key in zip(written, keys, strict=True)
        ]
