"""The formats that can be imported. `bench --help` reads this, so it imports no importer."""

from typing import NamedTuple


class Importer(NamedTuple):
    target: str
    """module:function, in this package. It is called with the source, its encoding and a `CorpusWriter`."""
    takes_file: bool = False
    """Whether the source may be a single file, and not only a folder."""


IMPORTERS = {
    "tables": Importer("user_tables:read_user_tables", takes_file=True),
    "pan": Importer("pan:read_pan"),
    "smp2016": Importer("smp2016:read_smp2016"),
    "tagrec": Importer("tagrec:read_tagrec", takes_file=True),
    "mind": Importer("mind:read_mind"),
}
