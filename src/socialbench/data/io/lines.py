"""Reading a text file, whole or a line at a time. A byte-order mark overrides the encoding."""

import codecs
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain
from pathlib import Path

import webencodings

from socialbench.data.corpus.limits import MAX_CELL_CHARS
from socialbench.data.io.compression import open_bytes
from socialbench.errors import InputError, unknown_name

_BLOCK_CHARS = 2**19

# Like surrogateescape, which fails on the bad bytes of UTF-16.
codecs.register_error("socialbench.mark", lambda error: ("\udc80", getattr(error, "end", 0)))


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their ends."""
    for number, line in enumerate(text_lines(path, encoding), 1):
        # Files joined end to end have a mark where each begins.
        if (line := line.removeprefix("\ufeff").removesuffix("\n")).strip():
            yield number, line


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """Every line, with a line feed for whatever ended it."""
    return chain.from_iterable(map(lines_of, text_blocks(path, encoding)))


def lines_of(block: bytes) -> list[str]:
    return list(map(bytes.decode, block.splitlines(keepends=True)))


def text_blocks(path: Path, encoding: str) -> Iterator[bytes]:
    """The text as UTF-8, in blocks of whole lines. A bad line is refused only after all that comes before."""
    check_encoding(encoding)
    number = 1
    try:
        with open_bytes(path) as content:
            codec = webencodings.decode(content.read(3), encoding)[1].codec_info.name
            content.seek(0)
            # A bad byte is let through as far as its own line, so that the message can name that.
            file = TextIOWrapper(content, codec, errors="socialbench.mark")
            while block := file.read(_BLOCK_CHARS) + file.readline(MAX_CELL_CHARS + 1):
                block = block.removeprefix("\ufeff") if number == 1 else block
                last = block.rfind("\n", 0, -1) + 1
                is_too_long = len(block) - last > MAX_CELL_CHARS
                end = last if is_too_long else len(block)
                try:
                    good = block[:end].encode()
                except UnicodeEncodeError as error:
                    end = block.rfind("\n", 0, error.start) + 1
                    good = block[:end].encode()
                if good:
                    yield good
                number += good.count(b"\n")
                if is_too_long and end == last:
                    raise InputError(f"{path}, line {number}: longer than {MAX_CELL_CHARS:,} characters.")
                if end < len(block):
                    raise UnicodeError
    except UnicodeError:
        raise _not_in_encoding(path, number, encoding) from None


def check_encoding(encoding: str) -> None:
    if webencodings.lookup(encoding) is None:
        raise unknown_name("encoding", encoding, {"utf-16", "latin1", *webencodings.LABELS.values()})


def _not_in_encoding(path: Path, line: int, encoding: str) -> InputError:
    return InputError(
        f"{path}, line {line}: not {encoding} text. Save it as UTF-8, or name its encoding, "
        "as in --encoding gb18030, big5 or windows-1252."
    )


def decode(path: Path, encoding: str, limit: int | None = None, advice: str = "") -> str:
    """A file's whole text. `advice` is for one of over `limit` bytes."""
    check_encoding(encoding)
    try:
        with open_bytes(path, limit, advice) as file:
            text: str = webencodings.decode(file.read(), encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        raise _not_in_encoding(path, error.object[: error.start].count(b"\n") + 1, encoding) from None
    return text
