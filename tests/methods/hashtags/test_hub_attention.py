import numpy as np
import pandas as pd
import torch

import socialbench
from socialbench import Corpus
from support.harness import entry_named, prepare, runner_for


def test_hubs_tell_the_tags_of_users_who_never_posted_and_weak_labels_steer_attention():
    random = np.random.RandomState(0)
    topic = random.randint(4, size=200)
    follows = [
        (user, hub)
        for user in range(200)
        for hub in (f"on{topic[user]}", "celebrity", f"noise{random.randint(3)}")
    ]
    rows = {
        "user_id": range(200),
        "tags": [f"t{number}" for number in topic],
        "split": ["train"] * 150 + ["test"] * 50,
    }
    corpus = Corpus(
        posts=pd.DataFrame(rows), follows=pd.DataFrame(follows, columns=["user_id", "follows_id"])
    )
    assert socialbench.run("user-hashtag", "hub-attention", corpus).metrics["precision@1"] == 1
    problem, entry = prepare("user-hashtag", corpus).problem, entry_named("user-hashtag", "hub-attention")

    def misled(supervision):
        model = runner_for(entry, supervision=supervision, epochs=20, patience=None).fit(problem).model
        users, tags = model.used.nonzero()
        labels = model.weak_labels(users, tags, torch.device("cpu"))[0].reshape(-1, 3)
        # The hubs come by their number of followers: the celebrity, the noise, and the topic's.
        assert labels[:, 2].mean() > labels[:, 0].mean() > labels[:, 1].mean()
        with torch.no_grad():
            return float((model(users, slice(None))[1][np.arange(len(users)), tags] - labels).abs().mean())

    assert misled(3) < misled(0) / 2
