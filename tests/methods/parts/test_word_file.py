import bz2
import gzip
from pathlib import Path

import numpy as np
import pytest

from socialbench import InputError
from socialbench.methods.parts.word_file import read_word_vectors


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "lines.bin.bz2", "v.vec.gz", "windows.txt"])
def test_word_vectors_come_from_any_word2vec_file(name):
    rows = zip(["Golf", "golf", "貓", "unused"], np.arange(1, 9, dtype="<f4").reshape(4, 2), strict=True)
    ending = {"v.bin": b"", "windows.txt": b" \r\n"}.get(name, b"\n")
    content = ("\ufeff4 2\r\n" if name == "windows.txt" else "4 2\n").encode() + b"".join(
        f"{word} ".encode() + (row.tobytes() if ".bin" in name else b"%f %f" % tuple(row)) + ending
        for word, row in rows
    )
    Path(name).write_bytes(
        {".gz": gzip.compress, ".bz2": bz2.compress}.get(Path(name).suffix, bytes)(content)
    )
    assert read_word_vectors(name, ["猫", "absent", "golf"]).tolist() == [[5, 6], [0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "v.txt is not a file"),
        ("golf 1 0\n", "not in word2vec's format"),
        ("2 2\ngolf 1 0\n", "not in word2vec's format"),
        ("1 2\nother 1 0\n", "none of the 1 words"),
        ("1 2\ngolf nan 0\n", "not finite"),
    ],
)
def test_bad_word_vectors_are_refused(content, message):
    if content:
        Path("v.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_word_vectors("v.txt", ["golf"])
