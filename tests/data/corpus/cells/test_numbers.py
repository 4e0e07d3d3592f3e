import numpy as np
import pytest

from socialbench import InputError
from support.columns import read_cells


@pytest.mark.parametrize(
    ("table", "column", "written", "read"),
    [
        ("posts", "likes", ["1,234", "1.234", "1 234", "1234.0", "NA", "--"], [1234] * 4 + [np.nan] * 2),
        (
            "posts",
            "likes",
            ["3.4万", "10万+", "1.1w", "２亿", "2.5K", "1,2 k", "4.1M"],
            [34e3, 1e5, 11e3, 2e8, 2500, 1200, 41e5],
        ),
        ("posts", "likes", ["999+", "赞[12]", "1,204 likes", "赞"], [999, 12, 1204, 0]),
        ("posts", "latitude", ["51,507", "−51.507"], [51.507, -51.507]),
        ("follows", "weight", ["0,5", "1,234.5", "1.234,5", "1e-2"], [0.5, 1234.5, 1234.5, 0.01]),
        ("impressions", "clicked", ["Yes", "FALSE", True, 0.0], [1, 0, 1, 0]),
    ],
)
def test_spellings_of_numbers(table, column, written, read):
    np.testing.assert_equal(read_cells(table, column, written), read)


@pytest.mark.parametrize(
    ("table", "column", "written", "message"),
    [
        ("posts", "likes", "-1", "whole number"),
        ("posts", "likes", "1,234K", "decimal comma"),
        ("posts", "likes", "9" * 308 + "亿", "not a number"),
        ("posts", "latitude", "91", "between"),
        ("follows", "weight", "1,234", "decimal comma"),
        ("follows", "weight", "inf", "finite"),
        ("impressions", "clicked", "2", "yes or no"),
    ],
    ids=lambda value: value[:12],
)
def test_an_ambiguous_or_wrong_number_is_refused(table, column, written, message):
    with pytest.raises(InputError, match=f"row 1: {column} .*{message}"):
        read_cells(table, column, [written])
