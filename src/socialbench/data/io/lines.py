"""Files that are read a line at a time."""

from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path

import webencodings

from socialbench.data.corpus.limits import MAX_CELL_CHARS
from socialbench.data.io.compression import open_bytes
from socialbench.data.io.delimited import check_encoding, not_in_encoding
from socialbench.errors import InputError


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their ends. A byte-order mark overrides `encoding`."""
    check_encoding(encoding)
    number = 1
    try:
        with open_bytes(path) as content:
            codec = webencodings.decode(content.read(3), encoding)[1].codec_info.name
            content.seek(0)
            # A bad byte is let through as far as its own line, so that the message can name that.
            file = TextIOWrapper(content, codec, errors="surrogateescape")
            while line := file.readline(MAX_CELL_CHARS + 1):
                if len(line) > MAX_CELL_CHARS:
                    raise InputError(f"{path}, line {number}: longer than {MAX_CELL_CHARS:,} characters.")
                line.encode()
                if (line := line.removeprefix("\ufeff").removesuffix("\n")).strip():
                    yield number, line
                number += 1
    except UnicodeError:
        raise not_in_encoding(path, number, encoding) from None
