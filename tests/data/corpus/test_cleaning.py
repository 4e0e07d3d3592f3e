"""Tables as people write them give a clean corpus, or a message that names the cause."""

import pandas as pd
import pytest

from socialbench import Corpus, InputError
from support.columns import read_cells
from support.corpora import small_tables


def test_labels_ignore_case_spacing_and_markers():
    assert read_cells("users", "gender", ["NA", "None", None, " Non  Binary"]) == ["", "", "", "non binary"]


@pytest.mark.parametrize(("table", "column"), [("posts", "category"), ("users", "region")])
def test_a_stray_full_stop_makes_no_other_class(table, column):
    assert read_cells(table, column, ["north", "north.", "north", "u.s."]) == [*["north"] * 3, "u.s."]


def test_text_is_made_plain_and_loses_half_an_emoji(caplog):
    written = pd.Series(["<p>a &amp; b</p>", "cut \ud83c", "a < b <3"], dtype=object)
    assert read_cells("posts", "text", written) == ["a & b", "cut", "a < b <3"]
    assert "text: 1 with half an emoji" in caplog.text


@pytest.mark.parametrize(
    ("table", "column", "written", "message"),
    [
        ("posts", "text", b"\xff", "UTF-8"),
        ("users", "region", "NA", "class or a missing value"),
        ("users", "birth_year", "85", "four digits"),
    ],
)
def test_ambiguous_or_wrong_cells_are_refused(table, column, written, message):
    with pytest.raises(InputError, match=f"row 1: {column} .*{message}"):
        read_cells(table, column, [written])


def test_a_hierarchy_with_a_cycle_or_an_unknown_topic_is_refused():
    topics = pd.DataFrame({"topic_id": ["a", "b"], "name": "", "parent_id": ["b", "a"]})
    with pytest.raises(InputError, match=r"cycle: (a > b > a|b > a > b)"):
        Corpus(topics=topics)
    with pytest.raises(InputError, match="items, row 1: topic 'c'"):
        Corpus(
            topics=topics.assign(parent_id=""),
            items=pd.DataFrame({"item_id": [1], "title": "", "topics": "a|c"}),
        )


def test_a_corpus_is_not_changed_through_the_frames_that_it_takes_or_gives():
    tables = small_tables()
    corpus = Corpus(**tables)
    tables["users"].loc[0, "gender"] = "changed"
    given = corpus.tables["users"]
    given.loc[1, "gender"] = "changed"
    assert corpus.digest == Corpus(**small_tables()).digest
