"""Word vectors from a file in word2vec's format."""

import bz2
import gzip
import logging
import lzma
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from socialbench.cache.digests import digest_json
from socialbench.cache.pretrained import locate_file
from socialbench.cache.representations import cached_vectors
from socialbench.core.arrays import Floats
from socialbench.core.notes import notes
from socialbench.errors import InputError
from socialbench.text.tokens import normalise

log = logging.getLogger(__name__)

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_MAX_FEATURES = 100_000


def read_word_vectors(name: str, words: list[str]) -> Floats:
    """Words by features, with zeros for a word that the file lacks. Only these words are kept."""
    path, digest = locate_file(name)
    notes().models[name] = digest
    vectors = cached_vectors(lambda: _look_up(path, words), digest, digest_json(words))
    if not vectors.any():
        raise InputError(f"{name} has none of the {len(words):,} words of this corpus, such as {words[0]!r}.")
    if not np.isfinite(vectors).all():
        raise InputError(f"{name} has vectors that are not finite.")
    return vectors


def _look_up(path: Path, words: list[str]) -> Floats:
    wanted, vectors, is_binary = set(words), dict[str, Floats](), ".bin" in path.suffixes
    try:
        with _OPENERS.get(path.suffix, open)(path, "rb") as file:
            count, width = map(int, file.readline(100).removeprefix(BOM_UTF8).split())
            if not 0 < width <= _MAX_FEATURES:
                raise ValueError(f"its vectors have {width} numbers")
            for spelling, numbers in (_binary_rows if is_binary else _text_rows)(file, count, width):
                word = normalise(spelling.decode(errors="replace"))
                # Of Apple and apple, the first in the file is the commoner.
                if word in wanted and word not in vectors:
                    vectors[word] = (
                        np.frombuffer(numbers, "<f4") if is_binary else np.array(numbers.split(), np.float32)
                    ).reshape(width)
    except (ValueError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{path} is not in word2vec's format ({str(error)[:100]}). It must be UTF-8, and start with "
            "a line that gives the number of words and their length. Name a binary file .bin."
        ) from None
    log.info("%s has %s of the %s words.", path.name, f"{len(vectors):,}", f"{len(words):,}")
    absent = np.zeros(width, np.float32)
    return np.stack([vectors.get(word, absent) for word in words])


def _text_rows(file: BinaryIO, count: int, width: int) -> Iterator[tuple[bytes, bytes]]:
    for row in range(count):
        word, _, numbers = file.readline().rstrip().partition(b" ")
        if not numbers or numbers.count(b" ") != width - 1:
            raise ValueError(f"line {row + 2} is not a word and {width} numbers")
        yield word, numbers


def _binary_rows(file: BinaryIO, count: int, width: int) -> Iterator[tuple[bytes, bytes]]:
    for row in range(count):
        word = bytearray()
        while (letter := file.read(1)) not in (b" ", b""):
            word += letter
        if len(numbers := file.read(4 * width)) < 4 * width:
            raise EOFError(f"it ends after {row} words")
        # Some writers end each vector with a line break.
        yield bytes(word.lstrip(b"\n")), numbers
