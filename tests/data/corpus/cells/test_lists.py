import re

import pandas as pd
import pytest

from socialbench import Corpus, InputError
from support.columns import read_cells


def tags(written, **options):
    return read_cells("posts", "tags", written, **options)


@pytest.mark.parametrize(
    "written",
    [
        "Tide|low kelp|tide", "['tide', 'low kelp']", '["tide","low kelp"]', "['tide' 'low kelp']",
        "[u'tide', None, u'low kelp']", "('tide', 'low kelp')", 'c("tide", "low kelp")', "[tide, low kelp]",
        '{tide,"low kelp"}', '["#tide", "\\u006cow kelp"]', "#tide##low kelp#", '["tide\\ud83c", "low kelp"]',
        "[{'text': 'tide', 'indices': [0, 4]}, {'text': 'low kelp', 'indices': [5, 9]}]",
        '[{"start": 4, "tag": "tide"}, {"start": null, "tag": "low kelp"}]',
        "[np.str_('tide'), np.str_('low kelp')]", "array(['tide', 'low kelp'], dtype=object)",
        "<tide><low kelp>", ["tide", pd.NA, "low kelp"], ["#tide##low kelp#"], "['#tide #low kelp']",
        ["tide", "low kelp"], [{"name": "tide", "url": "x"}, {"name": "low kelp", "url": "y"}],
    ],
)  # fmt: skip
def test_spellings_of_one_list(written):
    assert tags([written]) == [("tide", "low kelp")]


def test_a_printed_object_is_one_tag():
    assert tags(["{'text': 'tide', 'indices': [0, 4]}"]) == [("tide",)]


def test_cells_without_tags():
    assert tags(["a", "[]", "NA", None, "character(0)", "无", "nan", "n/a", "-"]) == [("a",), *[()] * 8]


def test_what_only_looks_like_a_list_stays_a_tag():
    written = ["[doge]", "(live)", "c#", "null", ["x|y"], "#a #b|you, me"]
    assert tags(written) == [("[doge]",), ("(live)",), ("c#",), ("null",), ("x|y",), ("a", "b", "you, me")]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("['tide', 'ke", "cut short"),
        ("[{'text': oops}]", "cut short"),
        ([{"start": 4}], "none of the keys"),
        ('{"hashtags": [{"text": "tide"}]}', "none of the keys"),
        ("[['tide', 'kelp']]", "damaged"),
        ("[Hashtag(text='tide')]", "damaged"),
    ],
)
def test_a_damaged_list_is_refused(written, message):
    with pytest.raises(InputError, match=f"row 1: tags .*{message}"):
        tags([written])


@pytest.mark.parametrize("separator", [",", ";", "、", " ", "\t"])
def test_another_separator_is_refused_until_it_is_named(separator):
    lists = [("tide", "kelp"), ("kelp", "otter", "tide"), ("otter",), ("tide", "otter"), ("kelp", "tide")]
    written = [separator.join(names) for names in lists]
    with pytest.raises(InputError, match=f"row 1: tags .* --separator {re.escape(repr(separator))}"):
        tags(written)
    assert tags(written, separator=separator) == lists
    assert tags(written, separator="|") == [(cell,) for cell in written]


def test_names_with_spaces_are_no_lists():
    written = ["new york", "new york", "new jersey", "paris", "york"]
    assert tags(written) == [(cell,) for cell in written]


@pytest.mark.parametrize(
    ("text", "read"), [("#Tide and #kelp", ("tide", "kelp")), ("tide kelp", ("tide kelp",))]
)
def test_the_texts_can_show_that_spaces_separate_tags(text, read):
    posts = pd.DataFrame({"text": [text, "#otter"], "tags": ["tide kelp", "otter"]})
    assert Corpus(posts=posts).post_tags().tolist() == [read, ("otter",)]


def test_lists_of_ids_are_read_alike():
    assert read_cells("follows", "post_ids", ["[7, 8]", "['007']", "[]"]) == [("7", "8"), ("007",), ()]


def test_an_empty_cell_takes_the_hashtags_of_its_text(caplog):
    posts = pd.DataFrame({"text": ["a #one", "b #two", "c"], "tags": ["extra", "", ""]})
    assert Corpus(posts=posts).post_tags().tolist() == [("extra",), ("two",), ()]
    assert "tags: 1 empty, and filled" in caplog.text


@pytest.mark.parametrize("column", ["text", "tags"])
def test_the_chinese_script_makes_no_other_tag(column, caplog):
    posts = pd.DataFrame({column: ["#旅遊#", "#旅游#", "#旅遊#"]})
    assert Corpus(posts=posts).post_tags().tolist() == [("旅遊",)] * 3
    assert "other Chinese script" in caplog.text
