"""Word vectors from a file in word2vec's format."""

import logging
import zlib
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from socialbench.arrays import Floats
from socialbench.digests import digest_json
from socialbench.errors import InputError
from socialbench.model_files import locate_file
from socialbench.notes import notes
from socialbench.representations import cached_vectors
from socialbench.text.tokens import normalise

log = logging.getLogger(__name__)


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
    try:
        table = KeyedVectors.load_word2vec_format(
            str(path), binary=".bin" in path.suffixes, encoding="utf-8-sig", unicode_errors="replace"
        )
    except MemoryError:
        raise InputError(
            f"{path} does not fit in memory. Keep its first words, and correct their number."
        ) from None
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise InputError(
            f"{path} is not in word2vec's format ({str(error)[:100]}). It must be UTF-8, and start with "
            "a line that gives the number of words and their length. Name a binary file .bin."
        ) from None
    wanted = set(words)
    # Backwards, so that of Apple and apple the first in the file, which is the commoner, has the last word.
    spellings = ((normalise(key), key) for key in reversed(table.index_to_key) if key)
    found = {word: key for word, key in spellings if word in wanted}
    log.info("%s has %s of the %s words.", path.name, f"{len(found):,}", f"{len(words):,}")
    absent = np.zeros(table.vector_size, np.float32)
    return np.stack([table[found[word]] if word in found else absent for word in words])
