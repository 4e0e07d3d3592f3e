"""Each fusion finds a signal that is planted in one input alone, and none where there is none."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from socialbench.methods.parts.fusion import experts
from socialbench.methods.parts.fusion.mixture import Mixture
from socialbench.methods.parts.fusion.post_content import name_finder
from socialbench.methods.parts.fusion.post_groups import agreed, group
from socialbench.methods.parts.fusion.tag_habits import tag_habits
from socialbench.methods.parts.kernels.largest import largest

import socialbench
from helpers import entry_named, predictions_of, prepare, small_models
from socialbench import Corpus

DAY = 86_400


def run(task, corpus, protocol=None, **settings):
    settings = small_models(entry_named(task, "fusion")) | settings
    return socialbench.run(task, "fusion", corpus, settings=settings, protocol=protocol)


def nonsense(random, count, letters=6):
    return ["".join(random.choice([*"bcdfgklmnprstaeiou"], letters)) for _ in range(count)]


def chatter(random, posts, words=30):
    return [" ".join(own) for own in random.choice(nonsense(random, words), (posts, 4))]


@pytest.mark.parametrize("as_given", [np.asarray, csr_array])
def test_largest_agrees_with_sorting(as_given):
    matrix = np.random.RandomState(0).normal(size=(30, 12)) * (np.arange(30) > 0)[:, None]
    columns, values = largest(as_given(matrix), 5)
    for row, own in enumerate(matrix):
        assert columns[row].tolist() == [column for column in np.argsort(-own)[:5] if own[column] > 0]
    assert values.tolist() == matrix[columns.owners, columns.values].tolist()


def people(telling, tmp_path=None):
    """Every input is there, and all but one are noise."""
    random, users, each = np.random.RandomState(0), 120, 4
    ids = np.arange(users)

    def side(name, repeats=each):
        return np.repeat(ids % 2 if name == telling else random.randint(2, size=users), repeats)

    size = users * each
    posts = pd.DataFrame(
        {
            "user_id": np.repeat(ids, each),
            "text": np.char.add(chatter(random, size), np.where(side("words"), " tea", " coffee")),
            "item_id": 2 * random.randint(8, size=size) + side("items"),
            "time": 1.6e9 + DAY * random.randint(99, size=size) + 3600 * 12 * side("hours"),
        }
    )
    posts["text"] = posts.text.where(side("style") > 0, posts.text.str.upper())
    if telling == "images":
        for number, colour in enumerate(("red", "blue")):
            Image.new("RGB", (32, 32), colour).save(tmp_path / f"{number}.png")
        posts["image"] = [f"{own}.png" for own in side("images")]
    names = np.char.add(nonsense(random, users), np.where(side("name", 1), "ina", "ov"))
    hubs = 1000 + 2 * random.randint(10, size=size) + side("follows")
    return Corpus(
        media=tmp_path,
        users=pd.DataFrame({"user_id": ids, "gender": ids % 2, "name": names}),
        posts=posts,
        follows=pd.DataFrame({"user_id": posts.user_id, "follows_id": hubs}).drop_duplicates(),
    )


@pytest.mark.parametrize("telling", ["words", "style", "name", "items", "hours", "follows", "images"])
def test_any_one_input_is_enough_to_tell_users_apart(telling, tmp_path):
    assert run("gender", people(telling, tmp_path), {"folds": 2}).score > 0.9


@pytest.mark.parametrize(
    "expert",
    [
        lambda folds, own: experts.svm(folds, csr_array(own), 0),
        lambda folds, own: experts.telling_svm(folds, csr_array(own), 0),
        lambda folds, own: experts.ridge(folds, own.__getitem__),
        lambda folds, _: experts.spread_labels(folds, 0.6),
    ],
)
def test_an_expert_knows_no_more_of_a_training_user_than_of_any_other(expert):
    problem, _ = prepare("gender", people("nothing")).folds[0]
    noise = (np.random.RandomState(1).random((len(problem.network), 2000)) < 0.02).astype(np.float32)
    evidence = expert(experts.Folds(problem, 5), noise)(problem.train)
    assert roc_auc_score(problem.labels, evidence[:, 1] - evidence[:, 0]) < 0.65


def test_clusters_may_differ_in_size():
    """K-means would cut the large classes up, and join the small ones."""
    random = np.random.RandomState(0)
    words = np.reshape(nonsense(random, 8 * 12), (8, 12))
    category = np.repeat(np.arange(8), [300, 300, 200, *[25] * 5])
    posts = pd.DataFrame(
        {"text": [" ".join(random.choice(words[own], 4)) for own in category], "category": category}
    )
    assert run("interests", Corpus(posts=posts)).score > 0.95


def three_topics(size):
    random, category = np.random.RandomState(0), np.arange(size) % 3
    words = [
        "football basketball match champion player goal league coach",
        "hotpot noodles restaurant dinner chef dumplings duck rice",
        "stock bank fund invest rates market bond economy",
    ]
    text = [" ".join(random.choice(words[own].split(), 4, replace=False)) for own in category]
    return pd.DataFrame({"user_id": np.arange(size) % 15, "text": text, "category": category})


@pytest.mark.parametrize("text", ["", "http://t.co/abc", "@someone"])
def test_a_post_without_words_goes_by_its_author_wherever_the_clusters_lie(text):
    open_posts = pd.DataFrame({"user_id": range(15), "text": text, "category": ""})
    corpus = Corpus(posts=pd.concat([three_topics(150), open_posts]))
    found = socialbench.predict(
        "interests", "fusion", corpus, settings=small_models(entry_named("interests", "fusion"))
    )
    assert found.predicted.tolist() == ["0", "1", "2"] * 5


def test_a_missing_vector_favours_no_cluster():
    cluster = np.arange(200) % 2
    meanings = np.array([[0.1, 0], [3, 3]])[cluster] + np.random.RandomState(0).normal(0, 0.1, (200, 2))
    near_the_origin, far = (
        Mixture(1, ()).fit(meanings, [], np.eye(2)[cluster], 1).logarithms(np.zeros((1, 2)), [])[0]
    )
    assert near_the_origin == pytest.approx(far)


def test_silhouette_finds_the_topics_of_a_small_corpus():
    record = run("interests", Corpus(posts=three_topics(150)), {"clusters": "silhouette"})
    assert len(record.aggregates["clusters"]) == 3


def test_a_chinese_word_that_is_new_goes_by_its_characters():
    random = np.random.RandomState(0)
    category = np.arange(600) % 2
    posts = pd.DataFrame({"category": category, "split": np.where(np.arange(600) < 500, "train", "test")})
    known, new = [["鲤鱼", "鲫鱼", "鲈鱼", "鲨鱼"], ["桦树", "榆树", "槐树", "榕树"]], ["鲸鱼", "枫树"]
    posts["text"] = [" ".join(random.choice(known[own], 3)) for own in category]
    posts.loc[500:, "text"] = [new[own] for own in category[500:]]
    corpus = Corpus(posts=posts)
    assert run("interests", corpus, meaning_weight=0).metrics["accuracy"] == 1
    assert run("interests", corpus, meaning_weight=0, character_weight=0).metrics["accuracy"] < 0.7


def test_groupings_that_each_err_agree_on_the_true_one():
    random = np.random.RandomState(0)
    truth = np.arange(600) % 6
    groupings = [
        random.permutation(6)[np.where(random.random(600) < 0.2, random.randint(6, size=600), truth)]
        for _ in range(8)
    ]
    assert max(adjusted_rand_score(truth, own) for own in groupings) < 0.8
    assert adjusted_rand_score(truth, agreed(groupings, 6, 0)) > 0.98


def test_starts_that_each_lose_a_topic_are_outvoted(monkeypatch):
    def with_two_merged(described, clusters, seed):
        labels = group(described, clusters, seed)
        lost, kept = np.random.RandomState(seed).choice(clusters, 2, replace=False)
        return np.where(labels == lost, kept, labels)

    monkeypatch.setattr("socialbench.methods.interests.fusion.group", with_two_merged)
    random, category = np.random.RandomState(0), np.arange(400) % 8
    words = np.reshape(nonsense(random, 40), (8, 5))
    text = [" ".join(random.choice(words[own], 4)) for own in category]
    corpus = Corpus(posts=pd.DataFrame({"text": text, "category": category}))
    assert run("interests", corpus, starts=1).metrics["accuracy"] < 0.95
    assert run("interests", corpus, starts=8).metrics["accuracy"] == 1


def test_a_post_without_telling_words_goes_with_its_authors_others():
    random = np.random.RandomState(0)
    user, is_vague = random.randint(20, size=800), np.arange(800) % 4 == 0
    words = np.array([["goal", "match", "striker", "league"], ["senate", "vote", "ballot", "election"]])
    text = [" ".join(random.choice(words[own % 2], 3)) for own in user]
    corpus = Corpus(
        posts=pd.DataFrame({"user_id": user, "text": np.where(is_vague, "", text), "category": user % 2})
    )
    assert run("interests", corpus).metrics["accuracy"] > 0.99


def tagged(telling):
    """Sixty tags, of which one input alone tells which a post has."""
    random, size = np.random.RandomState(0), 1500
    names, tag, user = (
        np.array(nonsense(random, 60, 8)),
        random.randint(60, size=size),
        random.randint(30, size=size),
    )
    posts = {"user_id": user, "text": chatter(random, size), "time": 1.6e9 + 600 * np.arange(size)}
    if telling == "user":
        tag = user
    elif telling == "item":
        posts["item_id"] = tag
    elif telling == "words":
        posts["text"] = np.char.add(posts["text"], np.char.add(" ", np.array(nonsense(random, 60))[tag]))
    elif telling == "place":
        posts |= {"latitude": tag + 0.5, "longitude": 3.0}
    elif telling == "spelling":
        # No two posts of a tag share the word that holds it.
        posts["text"] = [
            f"{a}{names[own]}{b}"
            for own, a, b in zip(tag, *np.reshape(nonsense(random, 2 * size, 3), (2, -1)), strict=True)
        ]
    return Corpus(posts=pd.DataFrame(posts | {"tags": names[tag]}))


@pytest.mark.parametrize("telling", ["user", "item", "words", "place", "spelling"])
def test_any_one_input_is_enough_to_find_the_tag(telling):
    assert run("hashtag", tagged(telling), trees=30).metrics["recall@1"] > 0.9


def test_no_tag_is_found_where_nothing_tells_it():
    assert run("hashtag", tagged("nothing"), trees=30).metrics["recall@1"] < 0.06


def test_the_trees_learn_what_no_signal_says():
    """Each user goes round their six tags, so the next is the one that freshness puts last."""
    turn, user = np.divmod(np.arange(60 * 40), 60)
    tags = [f"t{a}x{b}" for a, b in zip(user, (turn + user) % 6, strict=True)]
    corpus = Corpus(posts=pd.DataFrame({"user_id": user, "time": 1.6e9 + DAY * turn, "tags": tags}))
    assert run("hashtag", corpus, {"holdout": "latest-per-user"}, trees=60).metrics["recall@1"] > 0.9


def test_habits_tell_who_takes_up_the_tags_of_an_item():
    """Half the users give an item its own tag, and the others theirs."""
    random = np.random.RandomState(0)
    user, item = np.array([(own, item) for item in range(300) for own in random.choice(60, 8, False)]).T
    takes = user % 2 == 0
    tags = np.where(takes, [f"item{own}" for own in item], [f"user{own}" for own in user])
    corpus = Corpus(posts=pd.DataFrame({"user_id": user, "item_id": item, "tags": tags}))
    problem = prepare("hashtag", corpus).problem
    _, of_items = tag_habits(problem, problem, SimpleNamespace(named=None))
    post, tag = problem.train_tags.nonzero()
    copied = np.char.startswith(np.array(problem.tags)[tag], "item")
    users_rate = of_items(problem.train, post, tag)[5]
    assert users_rate[copied].min() > 0.2
    # Were a post's own tag on offer to it, these users would seem to take offers too.
    assert users_rate[~copied].max() < 0.02


def test_a_held_out_tag_is_not_on_offer():
    def habits(held_out):
        tags, split = ["tea"] * 20 + [held_out, "tea"], ["train"] * 20 + ["valid", "test"]
        posts = pd.DataFrame({"user_id": "a", "text": "coffee and tea", "tags": tags, "split": split})
        whole = prepare("hashtag", Corpus(posts=posts)).problem
        (inner,), finder = whole.inner_splits(), name_finder(list(whole.tags))
        _, of_text = tag_habits(inner.problem, whole, SimpleNamespace(named=lambda some: finder(some.text)))
        return np.array(of_text(inner.queries, np.array([0]), np.array([whole.tags.index("tea")])))

    np.testing.assert_array_equal(habits("coffee"), habits("milk"))


def test_a_users_habit_decides_between_the_items_tag_and_the_one_in_the_text():
    """Every post has both on offer. No user repeats a tag, and each tag is as common as any other."""
    random = np.random.RandomState(0)
    names = np.array(nonsense(random, 200, 8))
    user = np.repeat(np.arange(120), 15)
    item, named = np.concatenate([random.choice(200, (15, 2), False) for _ in range(120)]).T
    posts = {"user_id": user, "item_id": item, "text": names[named]}
    corpus = Corpus(posts=pd.DataFrame(posts | {"tags": names[np.where(user % 2, item, named)]}))
    assert run("hashtag", corpus, trees=60).metrics["recall@1"] > 0.9


def test_a_text_names_tags_by_whole_words_in_a_row():
    tags = ["worldcup", "world_cup", "cup", "orld", "世界杯", "finalworld", "🙂", "我和我的祖国"]
    found = name_finder(tags)(["The World Cup final!", "看世界盃了，唱我和我的祖国", "", "🙂"])
    assert [[tags[own] for own in row.nonzero()[0]] for row in found.toarray()] == [
        ["worldcup", "world_cup", "cup"],
        ["世界杯", "我和我的祖国"],
        [],
        [],
    ]


def test_given_tags_are_completed():
    pair = np.random.RandomState(0).randint(80, size=1500)
    corpus = Corpus(posts=pd.DataFrame({"tags": [f"a{own}|b{own}" for own in pair]}))
    assert run("hashtag-completion", corpus, trees=30).metrics["recall@1"] > 0.95


def test_a_few_posts_are_ranked_without_trees():
    posts = pd.DataFrame(
        {"user_id": [*"abc"] * 4, "tags": [*"xyz"] * 4, "split": ["train"] * 9 + ["test"] * 3}
    )
    assert run("hashtag", Corpus(posts=posts)).metrics["recall@1"] == 1


def clicks(telling):
    """Of four items shown, a user clicks the one that follows their last, has their topic, or any."""
    random, rows = np.random.RandomState(0), []
    for user in range(400):
        last = random.randint(40)
        for step in range(5):
            wanted = {"last click": (7 * last + 1) % 41 % 40, "followed": user % 8 + 8 * random.randint(5)}
            last = wanted.get(telling, random.randint(40))
            others = random.choice(np.setdiff1d(np.arange(40), last), 3, replace=False)
            rows += [
                (user, item, item == last, f"{user}-{step}", 1.6e9 + 10 * user + step)
                for item in sorted([last, *others])
            ]
    return Corpus(
        impressions=pd.DataFrame(rows, columns=["user_id", "item_id", "clicked", "impression_id", "time"]),
        items=pd.DataFrame(
            {"item_id": range(40), "title": nonsense(random, 40), "topics": np.arange(40) % 8}
        ),
        topics=pd.DataFrame({"topic_id": range(8), "name": nonsense(random, 8)}),
        user_topics=pd.DataFrame({"user_id": range(400), "topic_id": np.arange(400) % 8}),
    )


@pytest.mark.parametrize(
    ("telling", "low", "high"), [("last click", 0.9, 1), ("followed", 0.9, 1), ("nothing", 0.44, 0.56)]
)
def test_clicks_are_found_in_their_context(telling, low, high):
    record = run("topic-rec", clicks(telling), trees=60)
    assert low < record.score <= high
    assert predictions_of(record).score.mean() == pytest.approx(0.25, abs=0.04)


def log_of(rows, chance, time):
    random = np.random.RandomState(0)
    impression = np.arange(rows) // 4
    user, item = random.randint(50, size=rows // 4)[impression], (7 * np.arange(rows) + impression) % 30
    shown = {"user_id": user, "item_id": item, "impression_id": impression, "time": 1.6e9 + time(impression)}
    return Corpus(impressions=pd.DataFrame(shown | {"clicked": random.random(rows) < chance(user, item)}))


@pytest.mark.parametrize("rows", [1200, 4000])
def test_trees_do_not_spoil_a_small_log(rows):
    corpus = log_of(rows, lambda _, item: 0.03 + item / 80, lambda impression: 60 * impression)
    assert run("topic-rec", corpus).score > socialbench.run("topic-rec", "popular", corpus).score - 0.02


def test_a_log_of_one_day_is_still_divided():
    corpus = log_of(
        2400, lambda user, item: user % 3 == item % 3, lambda impression: DAY * (impression >= 480)
    )
    assert run("topic-rec", corpus).score > 0.9
