"""Reading the paths of images and videos. A link is never fetched."""

import re

from socialbench.data.corpus.cells.lists import printed_list
from socialbench.data.corpus.cells.missing import is_missing, left_empty
from socialbench.data.corpus.cells.values import Changed, value_of

BETWEEN_PATHS = "|"
_START_OF_LINK = r"(?:[a-z][a-z0-9+]+://|(?:data|blob):|//[\w-]+\.\w)"
_LINK = re.compile(_START_OF_LINK, re.IGNORECASE)
BARE_LINK = re.compile(r"(?:www\.[\w.-]+|[\w.-]+\.(?:com|cn|net|co))/", re.IGNORECASE)
"""A link without its scheme, unless there is such a file: downloaders name folders after hosts."""
# A file's name may hold a comma or a space, so these part two paths only after an ending or before a link.
_BETWEEN = re.compile(
    r"\||(?:(?<=\.(?:png|jpg|gif|bmp|tif|svg))|(?<=\.(?:jpeg|webp|tiff|heic|avif)))[,;，；、\s]+"
    rf"|(?<![,;，；、\s])[,;，；、\s]+(?={_START_OF_LINK})",
    re.IGNORECASE,
)
NOT_FETCHED = "with links, which are never fetched and were left out"


def read_path(cell: str | tuple[str, ...]) -> str | Changed[str]:
    path = read_paths(cell)
    if BETWEEN_PATHS in value_of(path):
        raise ValueError("names several files; give one")
    return path


def read_paths(cell: str | tuple[str, ...]) -> str | Changed[str]:
    """The paths of a cell, with `BETWEEN_PATHS` between them."""
    if isinstance(cell, str) and is_missing(cell):
        return left_empty(cell, "")
    listed = cell if isinstance(cell, tuple) else printed_list(cell)
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        cell = cell[1:-1]
    named = [path.strip() for path in (_BETWEEN.split(str(cell)) if listed is None else listed)]
    files = [path.replace("\\", "/") for path in named if not is_missing(path) and not _LINK.match(path)]
    joined = BETWEEN_PATHS.join(dict.fromkeys(files))
    return Changed(joined, NOT_FETCHED) if any(map(_LINK.match, named)) else joined


def paths_in(cell: str) -> list[str]:
    """The paths of a clean cell."""
    return cell.split(BETWEEN_PATHS) if cell else []
