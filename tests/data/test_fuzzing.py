"""Whatever is done to a file, its reader gives a corpus or an `InputError`. FUZZ_ROUNDS makes it longer."""

import gzip
import io
import logging
import os
import random
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError
from socialbench.data.io.export import save_table
from support.corpora import small_tables
from support.files import write_files
from support.harness import predictions_of
from support.sources import SOURCES

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
SCRAPS = [
    *(bytes([byte]) for byte in b'\0\n\r\t",;|:<>&[]{}\\-.9 \xff'),
    *(
        text.encode()
        for text in ("\ufeff", "²", "٣", "1e999", "NaN", "null", "9" * 30, "0001-01-01", "../", "||")
    ),
]
TABLES = {
    "users": {"user_id": ["007", "b"], "gender": ["f", "m"], "birth_year": [1990, 1975], "split": "train"},
    "posts": {
        "user_id": ["007", "b"], "text": ['a, "b" #c', "好"],
        "time": ["2024-03-25 14:30+08:00", "25/03/2024"],
        "tags": [["a", "b"], []], "likes": [1, 2000], "latitude": [1.5, -2.0],
    },
    "impressions": {"user_id": "b", "item_id": ["x", "y"], "clicked": ["yes", "0"]},
}  # fmt: skip


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR, "socialbench")


def damaged(content, draw):
    if content.startswith(b"PK") and draw.random() < 0.9:
        with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
            chosen = draw.choice([*whole.namelist(), *["xl/worksheets/sheet1.xml"] * 10])
            for name in whole.namelist():
                new.writestr(name, damaged(whole.read(name), draw) if name == chosen else whole.read(name))
        return out.getvalue()
    for _ in range(draw.randint(1, 3)):
        start = draw.randrange(len(content) + 1)
        stop = start + draw.choice([0, 1, 1, 4, 20])
        scrap = draw.choice([b"", draw.randbytes(1), content[start:stop] * 2, *draw.sample(SCRAPS, 4)])
        content = content[:start] + scrap + content[stop:]
    return content


def fuzz(files, read):
    draw, accepted = random.Random(0), 0
    for _ in range(ROUNDS):
        name = draw.choice(sorted(files))
        write_files("in", files | {name: damaged(files[name], draw)})
        shutil.rmtree("out", ignore_errors=True)
        with suppress(InputError):
            read()
            accepted += 1
    assert 0 < accepted < ROUNDS


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_tables(suffix):
    for name, columns in TABLES.items():
        save_table(pd.DataFrame(columns), Path(f"{name}.{suffix}"))
    files = {path.name: path.read_bytes() for path in Path().glob(f"*.{suffix}")}
    fuzz(files, lambda: (socialbench.summarise(corpus := socialbench.read_corpus("in")), corpus.digest))


def test_edge_lists_and_a_file_for_each_user():
    files = {
        "follows.txt": b"# a graph\nfrom\tto\tweight\n007\tb\t{'weight': 2}\nb\tc\t1\n",
        "posts/007.json": b'{"data": [{"text": "a"}, {"text": "b", "likes": 2}]}',
        "posts/b.txt": b"one\ntwo\n",
        "posts/c.csv.gz": gzip.compress(b"text,via\nthree\n", mtime=0),
    }
    fuzz(files, lambda: socialbench.import_corpus("in", "out"))


@pytest.mark.parametrize("style", SOURCES)
def test_imports(style):
    files = {name: text.encode() for name, text in SOURCES[style].items()}
    fuzz(
        files, lambda: (socialbench.import_corpus("in", "out", format=style), socialbench.read_corpus("out"))
    )


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_predictions(suffix):
    corpus, name = Corpus(**small_tables()), f"answers.{suffix}"
    save_table(predictions_of(socialbench.run("gender", "onehot", corpus)), Path(name))
    fuzz({name: Path(name).read_bytes()}, lambda: socialbench.score("gender", f"in/{name}", corpus, name="x"))
