"""The formats that can be imported. `bench --help` reads this, so it imports no importer."""

from typing import NamedTuple


class Importer(NamedTuple):
    target: str
    """module:function, in this package. It is called with the source, `ReadOptions` and a `CorpusWriter`."""
    takes_file: bool = False
    """Whether the source may be a single file, and not only a folder."""
    options: tuple[str, ...] = ()
    """Those that apply, besides `encoding` and `skip_bad_rows`. Any other is refused."""


_TIMES = ("time_zone", "crawled", "date_order")

IMPORTERS = {
    "tables": Importer(
        "user_tables:read_user_tables", True, ("columns", "tables", "separator", "undirected", *_TIMES)
    ),
    "weibo": Importer("weibo.crawl:read_weibo", True, _TIMES),
    "twitter": Importer("twitter.importer:read_twitter", True, _TIMES),
    "pan": Importer("pan:read_pan"),
    "smp2016": Importer("smp2016:read_smp2016", False, _TIMES),
    "tagrec": Importer("tagrec:read_tagrec", True, _TIMES),
    "mind": Importer("mind:read_mind"),
}
