"""Files that are read a line at a time."""

from collections.abc import Iterator
from pathlib import Path

import webencodings

from socialbench.data.corpus.limits import MAX_CELL_CHARS
from socialbench.data.io.delimited import check_encoding, not_in_encoding
from socialbench.errors import InputError


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their ends. A byte-order mark overrides `encoding`."""
    check_encoding(encoding)
    with path.open("rb") as file:
        codec = webencodings.decode(file.read(3), encoding)[1].codec_info.name
    number = 1
    try:
        # A bad byte is let through as far as its own line, so that the message can name that.
        with path.open(encoding=codec, errors="surrogateescape") as file:
            while line := file.readline(MAX_CELL_CHARS + 1):
                if len(line) > MAX_CELL_CHARS:
                    raise InputError(f"{path}, line {number}: longer than {MAX_CELL_CHARS:,} characters.")
                line.encode()
                if (line := line.removeprefix("\ufeff").removesuffix("\n")).strip():
                    yield number, line
                number += 1
    except UnicodeError:
        raise not_in_encoding(path, number, encoding) from None
