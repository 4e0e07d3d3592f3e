from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, InputError
from support.harness import prepare


def corpus_of(times=5, **columns):
    """Each user is there `times` times, with a post of their own."""
    users = pd.DataFrame({name: list(cells) * times for name, cells in columns.items()})
    users["user_id"] = users.index
    texts = [f"word{user % (len(users) // times)} own{user}" for user in users.index]
    return Corpus(users=users, posts=pd.DataFrame({"user_id": users.index, "text": texts}))


def classes_of(task, corpus, **protocol):
    """In the order of the users."""
    experiment = prepare(task, corpus, **protocol)
    order = np.argsort(experiment.rows.ids["user_id"].astype(int))
    return list(dict.fromkeys(np.array(experiment.classes)[experiment.truth[order]]))


YEARS = {"birth_year": [1900, 1984, 1989, 1990, 1999, 2000]}
AGES = {"age": [17, 18, 24, 25, 35]}


@pytest.mark.parametrize(
    ("columns", "protocol", "classes"),
    [
        (YEARS, {}, ["1980s", "from 1990"]),
        (YEARS, {"cohorts": "1990,2000"}, ["to 1989", "1990s", "from 2000"]),
        (YEARS, {"cohorts": [1985, 1990, 1991]}, ["to 1984", "1985 to 1989", "1990 only", "from 1991"]),
        (AGES, {"age_bands": "18, 25,35"}, ["under 18", "18 to 24", "25 to 34", "35 or over"]),
        (AGES | {"birth_year": [1990] * 5}, {"age_bands": 25}, ["under 25", "25 or over"]),
        ({"age": [0, 1, 2]}, {}, ["0", "1", "2"]),
        ({"age": [1, 18, 25, 35]}, {}, ["1", "18", "25", "35"]),
    ],
)
def test_age_classes(columns, protocol, classes):
    assert classes_of("age", corpus_of(**columns), **protocol) == classes


@pytest.mark.parametrize(
    ("regions", "classes"),
    [
        ("given", ["北京", "深圳", "广州", "成都", "美国"]),
        ("provinces", ["北京", "广东", "四川"]),
        ("seven", ["华北", "华南", "西南"]),
        ("three", ["north", "south", "west"]),
    ],
)
def test_region_classes(regions, classes):
    corpus = corpus_of(region=["北京", "深圳", "广州", "成都", "美国", "其他"])
    assert classes_of("region", corpus, regions=regions) == classes


@pytest.mark.parametrize(
    ("task", "columns", "protocol", "message"),
    [
        ("age", AGES, {"cohorts": "1980,1990"}, "cohorts needs birth_year.*age_bands"),
        ("age", YEARS, {"age_bands": "30"}, "age_bands needs ages in years.*cohorts"),
        ("age", {"age": ["18-24", "25+"]}, {"age_bands": "30"}, "has classes such as '18-24'"),
        ("age", YEARS, {"cohorts": "2000,1990"}, "give rising years"),
        ("age", YEARS, {"cohorts": "90"}, "years of four digits"),
        ("age", AGES, {"age_bands": "18-24"}, "give rising ages"),
        ("age", AGES, {"age_bands": []}, "give rising ages"),
        ("age", AGES, {"age_bands": "30", "cohorts": "1990"}, "give only one"),
        ("gender", YEARS, {"cohorts": "1990"}, "cohorts"),
        ("region", {"region": ["华北", "华东"]}, {"regions": "provinces"}, "row 1: regions=provinces needs"),
    ],
)
def test_an_option_that_cannot_act_is_refused(task, columns, protocol, message):
    with pytest.raises(InputError, match=message):
        prepare(task, corpus_of(**columns), **protocol)


@pytest.mark.parametrize(
    ("years", "protocol", "classes", "left_out", "told"),
    [
        ([2002, 1979, None, None, None], {}, ["under 30", "30 or over"], 0, "15 users have no birth_year"),
        (
            [2002, 1979, 2002, None, None],
            {},
            ["from 1990", "to 1979"],
            10,
            "leaves out 10 users with only an age",
        ),
        ([2002, 1979, None, None, None], {"cohorts": 1990}, ["from 1990", "to 1989"], 15, "leaves out 15"),
    ],
)
def test_a_user_with_only_an_age_is_counted_and_never_guessed(
    years, protocol, classes, left_out, told, caplog
):
    corpus = corpus_of(age=[22, 45, 22, 45, 22, None], birth_year=[*years, None])
    assert classes_of("age", corpus, **protocol) == classes
    assert told in caplog.text
    counts = Counter(prepare("age", corpus, **protocol).counts)
    assert (counts["left_out_filtered"], counts["left_out_unlabelled"]) == (left_out, 5)
    answers = socialbench.predict("age", "majority", corpus, protocol=protocol)
    assert answers.user_id.tolist() == ["5", "11", "17", "23", "29"]


def test_a_column_of_rare_classes_stops_only_its_own_task(caplog):
    regions = ["north"] * 10 + [f"town {number}" for number in range(10)]
    corpus = corpus_of(1, region=regions, gender=["m", "f"] * 8 + ["m", "other", "brand", "non-binary"])
    with pytest.raises(InputError, match="10 of its 11 classes have one or two users, such as 'town 0'"):
        prepare("region", corpus)
    assert len(prepare("gender", corpus).classes) == 5
    assert "3 of the 20 test users have a class of gender that never occurs" in caplog.text
    assert socialbench.summarise(corpus).classes["region"]["north"] == 10
    assert "The task region will refuse" in caplog.text


def test_a_test_of_classes_that_training_lacks_is_refused():
    corpus = corpus_of(gender=["m", "f", "1", "2"], split=["train", "train", "test", "test"])
    with pytest.raises(
        InputError, match=r"never occurs in training, such as '1', '2'\. Training has 'f', 'm'"
    ):
        prepare("gender", corpus)


@pytest.mark.parametrize(
    ("task", "cells", "protocol"),
    [
        ("gender", {"gender": ["男", "女", "m", "女"]}, {}),
        ("age", {"birth_year": [1984, 1990, 1995, 2000]}, {"cohorts": "1990,1991,2000"}),
        ("age", {"age": [17, 18, 19, 40]}, {"age_bands": [18, 19, 30]}),
        ("region", {"region": ["北京", "深圳", "广州", "成都"]}, {"regions": "provinces"}),
    ],
)
def test_the_classes_that_split_writes_are_read_back_and_scored(task, cells, protocol):
    columns = {name: written * 2 for name, written in cells.items()}
    corpus = corpus_of(3, **columns, split=["train"] * 4 + ["test"] * 4)
    manifest = socialbench.split(task, corpus, "split", protocol=protocol)
    answers = socialbench.predict(task, "majority", Path("split"), output="answers.csv")
    assert [name for name in answers if name.startswith("score:")] == [
        f"score:{name}" for name in manifest["classes"]
    ]
    record = socialbench.score(task, "answers.csv", corpus, name="outside", protocol=protocol)
    assert list(record.aggregates["classes"]) == list(manifest["classes"])


def test_records_from_before_an_option_are_not_compared_under_it():
    with pytest.raises(InputError, match="no run of age on demo with cohorts"):
        socialbench.compare("age", "majority", "onehot", protocol={"cohorts": "1990,2000"})
