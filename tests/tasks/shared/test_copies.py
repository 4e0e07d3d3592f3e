"""No scored row has a copy in training."""

import numpy as np
import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, DoesNotFitError
from socialbench.tasks.shared.copies import text_copies
from socialbench.text.cleaning import plain_texts
from support.files import save_folder
from support.harness import prepare

TWEET = "the harbour bridge is closed until friday because of repairs to its northern cables"
WEIBO = "今天在西湖边看到了一只很大的白鹭飞过断桥"


def copies_among(texts):
    return text_copies(plain_texts(pd.Series(texts, dtype="str"))[0].to_numpy(object))


def sentences(count, seed=0, words=10):
    return [
        " ".join(f"w{n}" for n in row)
        for row in np.random.RandomState(seed).randint(3000, size=(count, words))
    ]


def tagged(count=300):
    """Tags and categories are random, so nothing but a copy can tell them."""
    random = np.random.RandomState(1)
    return pd.DataFrame(
        {"user_id": random.randint(100, size=count), "text": sentences(count)}
        | {
            "tags": [f"t{n}" for n in random.randint(50, size=count)],
            "category": random.choice([*"ab"], count),
        }
    )


def crawled_twice(posts_each=1, again=slice(None)):
    texts = np.reshape(sentences(150 * posts_each), (150, posts_each))
    gender = np.random.RandomState(1).choice(["f", "m"], 150)
    posts = [(f"a{user}", text) for user, row in enumerate(texts) for text in row]
    posts += [(f"b{user}", text) for user, row in enumerate(texts) for text in row[again]]
    users = pd.DataFrame(
        {"user_id": [f"{crawl}{n}" for crawl in "ab" for n in range(150)], "gender": [*gender] * 2}
    )
    return {"users": users, "posts": pd.DataFrame(posts, columns=["user_id", "text"])}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TWEET, TWEET.upper() + "!! 🙂"),
        (TWEET + " https://t.co/abc #news", f"RT @city_hall: {TWEET} https://t.co/xyz"),
        (TWEET, f"oh no RT @a: RT @b {TWEET}"),
        (TWEET, f"{TWEET} via @city_hall"),
        (TWEET, f"RT @a: {TWEET[:58]}…"),
        (TWEET, f"{TWEET[:58]}... https://t.co/abc"),
        ("rock & roll all night long", "rock &amp; roll all night long"),
        (TWEET, f"RT @bob.smith: {TWEET} <- so true"),
        (TWEET, f"“@bob: {TWEET}” so true"),
        (TWEET, f"RT bob: {TWEET[:33]}"),
        ("the bridge isn't open today", "the bridge isn&#39;t open today pic.twitter.com/x1"),
        (WEIBO, f"//@张·三:{WEIBO}[哈哈] O网页链接"),
        ("what a goal", "RT @a: what a goal"),
        (WEIBO, f"哈哈//@小明:转发微博//@小红:{WEIBO}"),
        (f"#杭州#{WEIBO}", f"转发理由:好看\n原始用户: 小红\n转发内容: {WEIBO}"),
        (WEIBO, "今天在西湖邊看到了一隻很大的白鷺飛過斷橋"),
        (WEIBO, f"{WEIBO[:14]} ...展开全文c"),
    ],
)
def test_forms_of_a_copy(first, second):
    groups = copies_among([first, second, "the harbour bridge is open again today"])
    assert groups[0] == groups[1] > groups[2] == -1


@pytest.mark.parametrize(
    "texts",
    [
        ["good morning everyone"] * 3,
        ["good morning #a #b #c #d @e https://t.co/f"] * 2,
        ["good morning", "good morning", "RT @a: good morning"],
        ["早上好，新年快乐"] * 2,
        ["转发微博", "转发微博", "", ""],
        ["happy birthday to you all"] * 11,
        [f"{'哈' * 12}//@a:{WEIBO}", "哈" * 12 + "//@a:明天去长城看日出要带上厚一点的衣服"],
        [f"{TWEET} one", f"{TWEET} two"],
    ],
)
def test_what_is_no_copy(texts):
    assert (copies_among(texts) == -1).all()


def test_users_crawled_twice_do_not_inflate_a_score(bench):
    folder = save_folder("twice", crawled_twice())
    honest = socialbench.run("gender", "tfidf-svm", folder)
    assert honest.score < 0.62
    assert honest.counts.items() >= {"test": 300, "units": 150, "copies": 150}.items()
    assert "copies of another: 150." in bench("run", "gender", "tfidf-svm", "--dataset", folder).out
    inflated = socialbench.run("gender", "tfidf-svm", folder, protocol={"repeats": "keep"})
    assert inflated.score > 0.8
    assert inflated.counts["scored_copies"] > 200


@pytest.mark.parametrize("form", ["part of the posts", "short posts", "one joined text", "follows", "images"])
def test_a_user_and_their_second_crawl_share_every_fold_and_inner_fold(form):
    tables, media = crawled_twice(6, slice(2) if form == "part of the posts" else slice(None)), {}
    posts, ids = tables["posts"], tables["users"].user_id
    if form == "short posts":
        posts["text"] = [" ".join(text.split()[:2]) for text in posts.text]
        tables["posts"] = posts[1:][posts.index[1:] % 12 > 0]
    elif form == "one joined text":
        joined = posts.groupby("user_id", as_index=False).text.agg(" ".join)
        tables["posts"] = joined.assign(text=joined.text + np.where(joined.user_id < "b", "", " and more"))
    elif form == "images":
        media = {text: text.encode() for text in posts.text}
        tables["posts"] = posts.rename(columns={"text": "image"})
    elif form == "follows":
        hubs = np.random.RandomState(0).randint(400, size=(150, 13))
        pairs = [(user, f"hub{hub}") for user in ids for hub in hubs[int(user[1:]), : 12 + (user < "b")]]
        tables = {"users": tables["users"], "follows": pd.DataFrame(pairs, columns=["user_id", "follows_id"])}
    experiment = prepare("gender", Corpus(media=media, **tables))
    person = np.array([name[1:] for name in experiment.names.users])
    assert experiment.counts["test"] == 300
    for problem, queries in experiment.folds:
        for train, held in [(problem, queries), *((s.problem, s.queries) for s in problem.inner_splits())]:
            assert not {*person[train.train]} & {*person[held]}


def test_a_viral_post_does_not_make_its_readers_one_user():
    tables = crawled_twice(2)
    posts = tables["posts"].assign(text=[text for sentence in sentences(300) for text in (sentence, TWEET)])
    assert prepare("gender", Corpus(users=tables["users"], posts=posts)).counts["copies"] == 0


def test_users_who_retweet_the_same_posts_are_not_chained_together():
    random, pool = np.random.RandomState(0), sentences(150, 9)
    texts = [f"RT @a: {random.choice(pool)}" if random.rand() < 0.4 else text for text in sentences(900)]
    users = crawled_twice()["users"]
    posts = pd.DataFrame({"user_id": users.user_id.repeat(3), "text": texts})
    assert prepare("gender", Corpus(users=users, posts=posts)).counts["copies"] <= 2


def test_a_circle_of_friends_is_not_one_user():
    users = crawled_twice()["users"]
    circles = users.user_id.to_numpy().reshape(-1, 5)
    pairs = [(user, other) for circle in circles for user in circle for other in [*circle, *circle + "x"]]
    follows = pd.DataFrame(pairs, columns=["user_id", "follows_id"]).query("user_id != follows_id")
    assert prepare("gender", Corpus(users=users, follows=follows)).counts["copies"] == 0


def test_a_placeholder_image_makes_no_copies():
    corpus = Corpus(posts=tagged().assign(image="blank"), media={"blank": b"."})
    assert prepare("hashtag", corpus).counts["copies"] == 0


def test_a_user_whose_copy_the_dataset_trains_on_is_not_scored():
    tables = crawled_twice()
    tables["users"]["split"] = ["train"] * 100 + ["test"] * 200
    counts = prepare("gender", Corpus(**tables)).counts
    assert (counts["test"], counts["left_out_copies"]) == (100, 100)


@pytest.mark.parametrize("task", ["hashtag", "interests"])
@pytest.mark.parametrize("form", ["pasted", "retweeted", "image"])
def test_a_random_split_keeps_copies_of_a_post_together(task, form):
    posts, media = tagged().assign(likes=range(300)), {str(n): bytes(n) + b"." for n in range(300)}
    if form == "image":
        posts["image"] = list(media)
    texts = {"pasted": posts.text, "retweeted": "RT @a: " + posts.text, "image": sentences(300, 5)}
    both = pd.concat([posts, posts.assign(text=texts[form])]).assign(post_id=range(600))
    experiment = prepare(task, Corpus(posts=both, media=media))
    trained, asked = (
        ids.astype(int) % 300 for ids in (experiment.names.trained, experiment.rows.ids["post_id"])
    )
    assert (len(trained), len(asked), experiment.counts["copies"]) == (480, 120, 300)
    assert not {*trained} & {*asked}
    (inner,) = experiment.problem.inner_splits()
    assert not {*np.delete(trained, inner.held_out)} & {*trained[inner.held_out]}


def test_retweets_do_not_inflate_a_score():
    posts = tagged()
    corpus = Corpus(posts=pd.concat([posts, posts.assign(text="RT @a: " + posts.text)]))
    assert socialbench.run("hashtag", "knn", corpus).score < 0.08
    assert socialbench.run("hashtag", "knn", corpus, protocol={"repeats": "keep"}).score > 0.2


@pytest.mark.parametrize("task", ["hashtag", "interests", "user-hashtag"])
def test_a_post_whose_copy_the_dataset_trains_on_is_not_scored(task):
    posts = tagged().assign(split=["train"] * 200 + ["test"] * 100, user_id=range(300))
    corpus = Corpus(posts=pd.concat([posts, posts[:30].assign(split="test")]))
    assert prepare(task, corpus).counts.items() >= {"test": 100, "left_out_copies": 30}.items()
    assert prepare(task, corpus, repeats="keep").counts.items() >= {"test": 130, "scored_copies": 30}.items()


def test_a_time_cut_leaves_out_late_copies_and_trains_on_nothing_later():
    posts = tagged().assign(time=1.7e9 + np.arange(300))
    late = posts[:25].assign(text="RT @a: " + posts.text, time=1.8e9)
    experiment = prepare("hashtag", Corpus(posts=pd.concat([posts, late])))
    assert experiment.counts.items() >= {"train": 260, "test": 40, "left_out_copies": 25}.items()
    assert experiment.problem.train.time.max() < experiment.queries.time.min()


def test_short_posts_that_are_pasted_twice_stay_on_one_side():
    posts = tagged().assign(text=sentences(300, words=4))
    experiment = prepare("hashtag", Corpus(posts=pd.concat([posts, posts])))
    assert not {*experiment.problem.train.text} & {*experiment.queries.text}


def test_a_bookmark_without_text_that_is_listed_twice_stays_on_one_side():
    posts = tagged().drop(columns="text").assign(item_id=range(300))
    experiment = prepare("hashtag", Corpus(posts=pd.concat([posts, posts])))
    assert not {*experiment.problem.train.item} & {*experiment.queries.item}


def test_a_copy_without_a_category_is_not_trained_on():
    posts = tagged()
    experiment = prepare("interests", Corpus(posts=pd.concat([posts, posts.assign(category="")])))
    assert experiment.counts["test"] == 60
    assert not {*experiment.problem.train.text} & {*experiment.queries.text}


@pytest.mark.parametrize("other_id", [0, 100])
def test_impressions_under_two_ids_stay_on_one_side(other_id):
    shown = pd.DataFrame(
        {"user_id": np.arange(400) // 20, "item_id": range(400), "clicked": [1, 0, 0, 0] * 100}
    )
    twice = pd.concat([shown, shown.assign(user_id=shown.user_id + other_id)]).assign(
        impression_id=np.arange(800) // 4
    )
    experiment = prepare("topic-rec", Corpus(impressions=twice))
    assert experiment.counts.items() >= {"test": 160, "copies": 400}.items()
    assert not {*experiment.problem.train.item} & {*experiment.queries.item}


def test_a_test_of_nothing_but_copies_is_refused_by_name_and_still_audited():
    posts = tagged(40)
    corpus = Corpus(posts=pd.concat([posts.assign(split="train"), posts.assign(split="test")]))
    with pytest.raises(DoesNotFitError, match="repeats=keep"):
        socialbench.run("hashtag", "popular", corpus)
    (found,) = [found for found in socialbench.audit("hashtag", corpus).findings if found.check == "texts"]
    assert found.count == found.total == 40


@pytest.mark.parametrize("task", ["hashtag", "hashtag-completion", "user-hashtag"])
def test_edges_that_only_held_out_posts_give_are_withheld(task):
    posts = tagged(50).assign(post_id=range(50), user_id=range(50), tags=["a|b"] * 49 + [""])
    follows = pd.DataFrame(
        {"user_id": range(50), "follows_id": "hub", "post_ids": [str(n) for n in range(50)]}
    )
    plain = pd.DataFrame({"user_id": ["x"], "follows_id": "hub"})
    graph = Corpus(posts=posts, follows=pd.concat([follows, plain])).to_networkx()
    experiment = prepare(task, Corpus.from_networkx(graph, posts=posts))
    (inner,), names = experiment.problem.inner_splits(), experiment.names.users
    for problem in (experiment.problem, inner.problem):
        assert {*names[problem.follows.nonzero()[0]]} == {*names[problem.train.user], "49", "x"}
