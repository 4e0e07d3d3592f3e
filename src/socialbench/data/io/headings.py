"""Matching a file's headings to the columns that are wanted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from socialbench.data.corpus.schema import TABLES, ColumnKind, name_key
from socialbench.errors import InputError


@dataclass(frozen=True)
class Headings:
    kinds: Mapping[str, ColumnKind]
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The column for each of the user's own headings."""
    prefixes: tuple[str, ...] = ()
    """Headings that start with one of these are kept as they are, such as score:female."""
    table: str = ""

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

    def not_found(self, file: object) -> InputError:
        return InputError(
            f"{file}: no header found. One line must name the columns, from: {', '.join(self.kinds)}."
        )
