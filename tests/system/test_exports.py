"""What a platform adds to its posts changes no score."""

from pathlib import Path

import numpy as np
import pandas as pd

import socialbench
from socialbench import Corpus


def test_markup_does_not_give_a_post_s_tag_away():
    tags = np.random.RandomState(0).choice(["owl", "fern", "rain", "moss", "dune", "peak"], 200)
    texts = [
        f'<p>day {n} <a href="https://x.example/tags/{tag}">#<b>{tag}</b></a></p>'
        for n, tag in enumerate(tags)
    ]
    record = socialbench.run(
        "hashtag", "naive-bayes", Corpus(posts=pd.DataFrame({"text": texts, "tags": tags}))
    )
    assert record.metrics["precision@1"] < 0.4


def test_boilerplate_is_no_interest():
    texts = [
        "转发微博//@甲:蛋糕奶油 O网页链接",
        "转发微博",
        "轉發微博//@乙:篮球比赛",
        "篮球比赛 L丙的微博视频",
    ] * 6
    posts = pd.DataFrame({"text": texts})
    record = socialbench.run(
        "interests", "vsm", Corpus(posts=posts), protocol={"clusters": 2, "repeats": "keep"}
    )
    words = record.to_json() + "".join(path.read_text("utf-8") for path in Path("results").rglob("*.csv"))
    assert "蛋糕" in words
    assert not any(word in words for word in ("转发", "微博", "网页", "视频"))
