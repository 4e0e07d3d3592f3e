import numpy as np
import pandas as pd
from scipy.special import logit

import socialbench
from socialbench import Corpus
from support.harness import entry_named, evaluated, predictions_of, prepare, runner_for


def test_the_click_rate_is_smoothed_towards_the_overall_rate():
    impressions = pd.DataFrame(
        {
            "user_id": range(7),
            "item_id": list("aabbabc"),
            "clicked": [1, 0, 0, 0, 1, 0, 0],
            "split": ["train"] * 4 + ["test"] * 3,
        }
    )
    record = socialbench.run(
        "topic-rec", "popular", Corpus(impressions=impressions), settings={"smoothing": 2}
    )
    # Calibration then moves the log-odds along one line.
    found = logit(predictions_of(record).set_index("item_id").score[[*"abc"]].to_numpy())
    smoothed = logit([1.5 / 4, 0.5 / 4, 0.25])
    assert np.corrcoef(found, smoothed)[0, 1] > 0.9999


def test_overlap_needs_ancestors_where_only_they_are_shared():
    topics = pd.DataFrame(
        {
            "topic_id": ["a", "b", "a1", "a2", "b1", "b2", "a11", "b11"],
            "parent_id": ["", "", "a", "a", "b", "b", "a1", "b1"],
        }
    ).assign(name="")
    users = np.arange(60)
    shown = [(user, item, item == "ab"[user % 2], user) for user in users for item in "ab"]
    experiment = prepare(
        "topic-rec",
        Corpus(
            topics=topics,
            items=pd.DataFrame({"item_id": ["a", "b"], "title": "", "topics": ["a11", "b11"]}),
            user_topics=pd.DataFrame({"user_id": users, "topic_id": ["a2", "b2"] * 30}),
            impressions=pd.DataFrame(shown, columns=["user_id", "item_id", "clicked", "time"]),
        ),
    )
    for ancestors, auc in ((True, 1), (False, 0.5)):
        runner = runner_for(entry_named("topic-rec", "overlap"), ancestors=ancestors)
        assert evaluated(experiment, runner).metrics["auc"] == auc
