"""A history that repeats the log's clicks gives nothing away."""

import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus
from support.harness import prepare

DAY, START = 86_400, 1_700_000_000


@pytest.fixture(scope="module")
def shown():
    random = np.random.RandomState(0)
    time = START + np.arange(400).repeat(5) * 20_011
    return pd.DataFrame(
        {"user_id": random.randint(30, size=400).repeat(5), "item_id": range(2000), "time": time}
        | {"clicked": (random.rand(2000) < 0.2).astype(int)}
    )


def histories(experiment):
    return [part.histories.values.tolist() for part in (experiment.problem.train, experiment.queries)]


def dated(time, unit):
    return pd.to_datetime(time, unit="s").dt.to_period(unit).dt.start_time.dt.strftime("%Y-%m-%d")


STAMPS = {
    "untimed": lambda time: None,
    "exact": lambda time: time,
    "later": lambda time: time + 30,
    "earlier": lambda time: time - 5,
    "by five minutes": lambda time: time - time % 300,
    "by hour": lambda time: time - time % 3600,
    "another zone": lambda time: time + 30 - 8 * 3600,
    "local dates and one time": lambda time: time.where(time == time.max(), time - (time + 8 * 3600) % DAY),
    "one date": lambda time: START - START % DAY,
    **{f"by {unit}": lambda time, unit=unit: dated(time, unit) for unit in "DWM"},
}


@pytest.mark.parametrize("share", [0.03, 0.22, 1])
@pytest.mark.parametrize("stamp", STAMPS)
def test_repeated_clicks_change_no_history(shown, share, stamp):
    clicks = shown[shown.clicked == 1].sample(frac=share, random_state=0)
    history = clicks[["user_id", "item_id"]].assign(time=STAMPS[stamp](clicks.time))
    leaky = prepare("topic-rec", Corpus(impressions=shown, history=history))
    assert histories(leaky) == histories(prepare("topic-rec", Corpus(impressions=shown)))
    assert leaky.counts["left_out_history"] == len(history)


def test_what_is_left_out_does_not_depend_on_the_answers(shown):
    """Or an item that stayed in the history would be known as one that is not clicked."""
    corpus = Corpus(impressions=shown, history=shown[["user_id", "item_id"]][::3])
    assert not len(prepare("topic-rec", corpus).problem.earlier.user)


@pytest.mark.parametrize("lead", [1, 600, 3 * DAY])
def test_clicks_that_are_surely_older_or_on_other_items_stay(shown, lead):
    older = (
        shown[::10].drop(columns="clicked").assign(time=lambda rows: rows.time - lead).query("time % 900 > 0")
    )
    others = pd.DataFrame({"user_id": range(30), "item_id": "never shown"})
    experiment = prepare("topic-rec", Corpus(impressions=shown, history=pd.concat([older, others])))
    assert "left_out_history" not in experiment.counts


def test_a_published_protocol_can_keep_them(shown):
    corpus = Corpus(impressions=shown, history=shown[["user_id", "item_id"]][::3])
    assert len(prepare("topic-rec", corpus, repeats="keep").problem.earlier.user) == 667
