import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus, InputError


def test_a_later_crawl_gives_the_counts_and_fills_the_gaps(caplog):
    posts = pd.DataFrame(
        [
            ("1", "early", 3, "5分钟前", "a|b"),
            ("2", "other", 0, "", "c"),
            ("1", "early", 5, "86400000", "a|b"),
            ("1", "", None, "", ""),
            ("", "no id", 1, "", "c"),
            ("", "no id", 1, "", "c"),
        ],
        columns=["post_id", "text", "likes", "time", "tags"],
    )
    merged = Corpus(posts=posts).tables["posts"]
    assert merged["text"].tolist() == ["early", "other", "no id", "no id"]
    np.testing.assert_equal(merged[["likes", "time"]].to_numpy()[:2], [[5, 864e5], [0, np.nan]])
    assert merged["tags"].iloc[0] == ("a", "b")
    assert "2 rows that repeat a post_id" in caplog.text


def test_a_user_keeps_their_later_name():
    users = pd.DataFrame({"user_id": "a", "name": ["old", "new"], "gender": ["f", ""]})
    assert Corpus(users=users).tables["users"].to_numpy().tolist() == [["a", "f", "new"]]


@pytest.mark.parametrize(
    ("column", "cells"), [("text", ["a", "b"]), ("tags", ["a|b", "a"]), ("time", [1, 2])]
)
def test_rows_that_contradict_each_other_are_refused(column, cells):
    with pytest.raises(
        InputError, match=f"row 2: post_id '1' is also on row 1, with other values of {column}"
    ):
        Corpus(posts=pd.DataFrame({"post_id": 1, column: cells}))
