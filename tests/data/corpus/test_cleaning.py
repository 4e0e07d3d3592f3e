"""Cells and tables as people write them give clean values, or a message that names the cause."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus, InputError
from socialbench.data.corpus.schema import TABLES as SCHEMA
from support.corpora import small_tables


def cells(table, column, values):
    required = {"user_id": range(len(values)), "follows_id": "x", "item_id": "x", "clicked": 1}
    frame = pd.DataFrame({name: required[name] for name in SCHEMA[table].required} | {column: values})
    return Corpus(**{table: frame}).column(table, column).tolist()


@pytest.mark.parametrize(
    "written",
    [
        "1711377000", "2024-03-25T14:30:00Z", "2024-03-25 22:30+08:00", "25/03/2024 14:30",
        "3/25/2024 2:30 PM", "25.03.2024 14:30", "2024/3/25 14:30", "Mon Mar 25 14:30:00 +0000 2024",
        "2024年3月25日 14:30", "20240325143000", "2024-03-25 22:30 GMT+8", "3/25/24 14:30",
        pd.Timestamp("2024-03-25 14:30"), 1711377000.0,
    ],
)  # fmt: skip
def test_spellings_of_one_time(written):
    assert cells("posts", "time", [written]) == [datetime(2024, 3, 25, 14, 30, tzinfo=UTC).timestamp()]


@pytest.mark.parametrize(
    ("table", "column", "written", "read"),
    [
        ("posts", "time", ["02/01/1970", "13/01/1970"], [86_400, 12 * 86_400]),
        ("posts", "likes", ["1,234", "1.234", "1 234", "1234.0", "NA"], [1234] * 4 + [np.nan]),
        ("posts", "latitude", ["51,507", "−51.507"], [51.507, -51.507]),
        ("follows", "weight", ["0,5", "1,234.5", "1.234,5", "1e-2"], [0.5, 1234.5, 1234.5, 0.01]),
        ("impressions", "clicked", ["Yes", "FALSE", True, 0.0], [1, 0, 1, 0]),
        ("users", "gender", ["NA", "None", None, " Non  Binary"], ["", "", "", "non binary"]),
        ("posts", "user_id", [7.0, None], ["7", ""]),
        (
            "posts",
            "tags",
            ["#A|a| c#", "#a #b", ["x|y"], "NA", None],
            [("a", "c#"), ("a", "b"), ("x|y",), (), ()],
        ),
    ],
)
def test_spellings_of_cells(table, column, written, read):
    np.testing.assert_equal(cells(table, column, written), read)


@pytest.mark.parametrize(
    ("table", "column", "written", "message"),
    [
        ("posts", "time", "01/02/2024", "day and month"),
        ("posts", "time", "45376.6", "day number"),
        ("posts", "time", "16-03-25", "two-digit year"),
        ("posts", "text", b"\xff", "UTF-8"),
        ("posts", "time", "2024-03-25 14:30 CST", "not a date"),
        ("posts", "likes", "-1", "whole number"),
        ("posts", "latitude", "91", "between"),
        ("posts", "user_id", 1823034723867713701.0, "rounded"),
        ("follows", "weight", "1,234", "decimal comma"),
        ("follows", "weight", "inf", "finite"),
        ("users", "region", "NA", "class or a missing value"),
        ("users", "birth_year", "85", "four digits"),
        ("impressions", "clicked", "2", "yes or no"),
    ],
)
def test_ambiguous_or_wrong_cells_are_refused(table, column, written, message):
    with pytest.raises(InputError, match=f"row 1: {column} .*{message}"):
        cells(table, column, [written])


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


@pytest.mark.parametrize(("listed", "used"), [("007", "7"), ("17", "17.0")])
def test_an_id_that_a_spreadsheet_respelt_in_one_table_is_refused(listed, used):
    users, posts = pd.DataFrame({"user_id": ["a", listed]}), pd.DataFrame({"user_id": ["a", used]})
    with pytest.raises(
        InputError, match=f"posts, row 2: user_id '{used}' is not in users, which has '{listed}'"
    ):
        Corpus(users=users, posts=posts)


def test_tables_that_share_no_id_are_reported(caplog):
    Corpus(users=pd.DataFrame({"user_id": ["a"]}), posts=pd.DataFrame({"user_id": ["b"]}))
    assert "No user_id of posts is in users" in caplog.text


def test_tags_separated_by_commas_are_refused_but_one_tag_may_hold_a_comma():
    with pytest.raises(InputError, match="row 2: tags 'a, b' looks like several"):
        cells("posts", "tags", ["a", "a, b"])
    assert cells("posts", "tags", ["a|b", "you, me"]) == [("a", "b"), ("you, me",)]
