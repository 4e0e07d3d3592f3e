from dataclasses import replace

import numpy as np

import socialbench
from support.corpora import liked_posts
from support.harness import entry_named, prepare, runner_for

LIKED = [
    *[("u", "a|plain", 0, "train")] * 3, ("u", "a|liked", 99, "train"), ("star", "a|starred", 0, "train"),
    *[("star", f"x{n}", 9999, "train") for n in range(5)],
]  # fmt: skip


def best_after(given, method, rows=LIKED, **settings):
    corpus = liked_posts(*rows, ("u", given, None, "test"))
    found = socialbench.predict(
        "hashtag-completion", method, corpus, settings=settings, protocol={"test_share": 0.6}
    )
    return found["tags"][0][0]


def test_counts_choose_the_usual_partner_and_the_walk_the_liked_one():
    assert best_after("a", "tag-cooccurrence") == "plain"
    assert best_after("a", "folk-popularity-rank") == "liked"


def fitted(name, rows, **settings):
    problem = prepare("hashtag-completion", liked_posts(*rows, ("u", "a|b", None, "test"))).problem
    method = runner_for(entry_named("hashtag-completion", name), **settings).fit(problem)
    query = replace(
        problem.train.take(np.array([0])), given=np.fromiter([(problem.tags.index("a"),)], object)
    )
    return dict(zip(problem.tags, np.asarray(method.score(query))[0], strict=True))


def test_the_walk_dilutes_crowded_posts_discounts_hubs_and_can_weigh_authors():
    crowded = fitted(
        "folk-popularity-rank", [("u", "a|alone", 5, "train"), ("u", "a|b|c|d", 5, "train")], steps=1
    )
    assert crowded["alone"] > 1.5 * crowded["b"]
    rows = [
        ("u", "a|hub", 0, "train"),
        ("u", "a|own", 0, "train"),
        *[("u", f"hub|x{n}", 0, "train") for n in range(9)],
    ]
    discounted = fitted("folk-popularity-rank", rows)
    assert discounted["own"] > 0 > discounted["hub"]
    plain, aware = (fitted("folk-popularity-rank", LIKED, user_aware=is_aware) for is_aware in (False, True))
    assert plain["starred"] < plain["plain"]
    assert aware["starred"] > aware["plain"]
