"""The leaderboard as one page that needs no network."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files

from socialbench.core import display
from socialbench.reporting import details, plots
from socialbench.reporting.boards import Board
from socialbench.reporting.tables import board_tables

_FEW_ROWS = 30


def leaderboard_html(boards: Iterable[Board], metrics: Sequence[str] = ()) -> str:
    """`metrics` are shown beside the main one."""
    # Imported here because nothing else needs it.
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    def shown(value: object) -> object:
        return display.printable(value) if type(value) is str else value

    environment = Environment(
        loader=PackageLoader("socialbench.reporting", "page"),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"display": display, "details": details, "plots": plots, "few_rows": _FEW_ROWS}
    page = files("socialbench.reporting") / "page"
    style, script = ((page / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return environment.get_template("page.html").render(
        tables=board_tables(boards, metrics),
        style=Markup(style),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
