"""The option `stop_words`."""

from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError
from support.harness import prepare


def corpus():
    rows = [("LOL kitten puppy 打卡", "pets"), ("lol loan bank 打卡", "money")] * 10 + [("lol kitten", "")]
    return Corpus(posts=pd.DataFrame(rows, columns=["text", "category"]))


def run(stop_words):
    return socialbench.run("interests", "vsm", corpus(), protocol={"stop_words": stop_words})


def top_words(record):
    return {word for cluster in record.aggregates["clusters"] for word in cluster["words"]}


def test_stop_words_leave_the_top_words():
    assert top_words(run("")) - top_words(run("lol，打卡")) == {"lol", "打卡"}


def test_no_method_is_given_them_and_min_words_does_not_count_them():
    experiment = prepare("interests", corpus(), stop_words=["lol", "打卡"], min_words=2)
    assert {*experiment.problem.train.text, *experiment.queries.text} == {"kitten puppy", "loan bank"}


def test_predictions_are_made_without_them():
    table = socialbench.predict("interests", "vsm", corpus(), protocol={"stop_words": "lol 打卡 puppy"})
    assert table.words.tolist() == ["kitten"]


def test_a_run_is_known_by_the_words_and_not_by_their_file():
    Path("mine.txt").write_text("# bank is kept\r\n打卡\r\nLOL\r\n。\r\n", "utf-16")
    record = run("mine.txt")
    assert record.protocol["stop_words"] == "lol,打卡"
    assert run(["打卡", "lol"]).cached
    many = [f"word{number}" for number in range(30)]
    Path("mine.txt").write_text("\n".join(many))
    record = run(Path("mine.txt"))
    assert not record.cached
    assert record.protocol["stop_words"].startswith("30 words")
    assert "mine.txt" not in record.model_dump_json()
    assert not run([*many[1:], "lol"]).cached


@pytest.mark.parametrize(
    ("content", "value", "message"),
    [
        (b"", "absent.txt", "can't read absent.txt"),
        (b"", "words", "it has no word"),
        ("打卡".encode("gbk"), "words", "not UTF-8"),
        (b"a " * 500_001, "words", "larger than 1,000,000 bytes"),
        (b"a" * 101, "words", "longer than 100"),
        (b"", 3, "give words, or the path"),
    ],
    ids=range(6),
)
def test_bad_stop_words_are_refused(content, value, message):
    Path("words").write_bytes(content)
    with pytest.raises(InputError, match=message):
        run(value)
