"""`bench data import --format twitter`, on made-up files in each layout."""

import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

from socialbench import InputError, import_corpus, read_corpus
from socialbench.text.copies import compare_texts
from support.files import write_files
from support.sources import NOON, archive_file, imported, json_lines, rows

FIRST, SECOND = "1772232000000000001", "1772232000000000002"
ANA, BO = "1100000000000000001", "22"
ISO = "2024-03-25T12:00:00.000Z"
WHOLE = "Low tide &amp; long light over the flats\nwith six herons standing in a row #birding #estuary"
PLAIN = WHOLE.replace("&amp;", "&")
CUT = WHOLE[:-4] + "…"

V1_ANA = {"id": 1.1e18, "id_str": ANA, "name": "Ana", "screen_name": "Ana_B", "location": "Peru"}
V1_BO = {"id": 22, "name": "Bo", "screen_name": "bo"}
V1_TWEET = {
    "id": 1772232000000000000, "id_str": FIRST, "created_at": NOON, "user": V1_ANA, "favorite_count": 5,
    "coordinates": {"type": "Point", "coordinates": [-100.5, 40.25]}, "geo": {"coordinates": [40.25, -100.5]},
}  # fmt: skip
V1_STREAMED = V1_TWEET | {"text": CUT, "truncated": True, "extended_tweet": {"full_text": WHOLE}}
V1_EXTENDED = V1_TWEET | {"full_text": WHOLE, "coordinates": None}
V1_RETWEET = {
    "id_str": SECOND,
    "created_at": NOON,
    "user": V1_BO,
    "favorite_count": 0,
    "text": f"RT @Ana_B: {CUT}",
}

V2_ANA, V2_BO = {"id": ANA, "name": "Ana", "username": "Ana_B"}, {"id": BO, "name": "Bo", "username": "bo"}
V2_TWEET = {
    "id": FIRST, "author_id": ANA, "created_at": ISO, "text": CUT, "note_tweet": {"text": WHOLE},
    "public_metrics": {"like_count": 5}, "geo": {"coordinates": {"coordinates": [-100.5, 40.25]}},
}  # fmt: skip
V2_RETWEET = {
    "id": SECOND, "author_id": BO, "created_at": ISO, "text": f"RT @Ana_B: {CUT}",
    "public_metrics": {"like_count": 0}, "referenced_tweets": [{"type": "retweeted", "id": FIRST}],
}  # fmt: skip
INCLUDES = {"users": [V2_ANA, V2_BO, {"id": "3", "username": "mentioned"}], "tweets": [V2_TWEET]}
FLAT = V2_TWEET | {"author": V2_ANA}


def twarc_csv(encode=lambda text: text.replace("\n", "\\n"), retweet=WHOLE):
    texts = {
        "id": [FIRST, SECOND], "referenced_tweets.retweeted.id": ["", FIRST], "author_id": [ANA, BO],
        "retweeted_username": ["", "Ana_B"], "created_at": [ISO, ISO], "text": [WHOLE, retweet],
        "author.id": [ANA, BO], "author.username": ["Ana_B", "bo"], "author.name": ["Ana", "Bo"],
    }  # fmt: skip
    others = {
        "public_metrics.like_count": 5.0, "edit_history_tweet_ids": [f'["{FIRST}"]', f'["{SECOND}"]'],
        "geo.coordinates.coordinates": ["[-100.5, 40.25]", ""], "author.location": "Peru",
    }  # fmt: skip
    encoded = {name: [cell and encode(cell) for cell in cells] for name, cells in texts.items()}
    return pd.DataFrame(encoded | others).to_csv(index=False)


TWARC_1 = pd.DataFrame({
    "id": [FIRST, SECOND], "created_at": NOON, "user_screen_name": ["Ana_B", "bo"], "text": WHOLE,
    "tweet_type": ["original", "retweet"], "coordinates": ["-100.500000 40.250000", ""], "favorite_count": 5,
    "retweet_or_quote_screen_name": ["", "Ana_B"], "user_id": [ANA, BO], "user_name": ["Ana", "Bo"],
})  # fmt: skip
STREAM = json_lines(V1_STREAMED, {"limit": {"track": 3}}, V1_RETWEET | {"retweeted_status": V1_STREAMED})
LAYOUTS = {
    "stream.jsonl": STREAM,
    "stream.txt": STREAM.replace("\n", "\r\n\r\n"),
    "stream.json.gz": gzip.compress(STREAM.encode()),
    "search.json": json.dumps(
        {"statuses": [V1_EXTENDED, V1_RETWEET | {"retweeted_status": V1_EXTENDED}]}, indent=2
    ),
    "pages.jsonl": json_lines(
        {"data": [V2_TWEET, V2_RETWEET], "includes": INCLUDES}, {"meta": {"result_count": 0}}
    ),
    "v2-stream.ndjson": json_lines(*({"data": one, "includes": INCLUDES} for one in (V2_TWEET, V2_RETWEET))),
    "flat.jsonl": json_lines(
        FLAT, V2_RETWEET | {"author": V2_BO, "referenced_tweets": [FLAT | {"type": "retweeted"}]}
    ),
    "merged.csv": twarc_csv(),
    "unmerged.csv": twarc_csv(retweet=f"RT @Ana_B: {WHOLE}"),
    "encoded.csv": twarc_csv(json.dumps),
    "twarc1.csv": TWARC_1.to_csv(index=False),
    "spreadsheet.csv": TWARC_1.to_csv(index=False, sep=";").encode("utf-8-sig"),
}


def tweet(number, text, **fields):
    return {"id_str": str(number), "full_text": text, "created_at": NOON, **fields}


def v2(number, text, **fields):
    return {"id": str(number), "text": text, "author_id": BO, **fields}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_tweets(name):
    import_corpus(write_files("in", {name: LAYOUTS[name]}) / name, "out", format="twitter")
    corpus = read_corpus("out")
    assert corpus.tables["users"].to_numpy().tolist() == [[ANA, "Ana"], [BO, "Bo"]]
    assert corpus.tables["posts"].fillna(-1).to_numpy().tolist() == [
        [FIRST, ANA, PLAIN, 1711368000, 5, 40.25, -100.5],
        [SECOND, BO, f"RT @Ana_B: {PLAIN}", 1711368000, -1, -1, -1],
    ]
    assert corpus.post_tags().tolist() == [("birding", "estuary")] * 2
    assert compare_texts(corpus.column("posts", "text")).group.tolist() == [0, 0]


@pytest.mark.parametrize("top", ["", "sep=,\n", "Tweets of March\n\n"])
def test_a_csv_may_have_a_title_and_retyped_headings(top):
    header, _, lines = twarc_csv().partition("\n")
    corpus = imported("twitter", {"a.csv": f"{top}{header.replace('_', ' ').title()}\n{lines}"})
    assert rows(corpus, "posts", "user_id", "text") == [(ANA, PLAIN), (BO, f"RT @Ana_B: {PLAIN}")]


@pytest.mark.parametrize(
    ("name", "text", "user"),
    [
        ("a.csv", "id,text,author.username\n7,hi,Bo", "bo"),
        ("a.csv", "id,text,author_id\n7.0,hi,22.0", "22"),
        ("a.csv", "text,author_id\nhi,22", "22"),
        ("a.csv", "id,full_text,user_id\n7,hi,22", "22"),
        ("a.jsonl", json_lines({"id": 7, "text": "hi", "user": {"screen_name": "Bo"}}), "bo"),
        ("a.jsonl", json_lines({"id": "7", "text": "hi", "author": {"username": "Bo"}}), "bo"),
        ("a.jsonl", json_lines({"id": "7", "text": "hi", "user_id": 22}), "22"),
        ("a.json", json.dumps([{"tweet": tweet(7, "hi", user=V1_BO)}]), "22"),
        ("Tweets (1).js", f"window.YTD.tweets.part0 = {json.dumps([tweet(7, 'hi', user=V1_ANA)])}", ANA),
    ],
    ids=range(9),
)
def test_a_few_fields_are_enough(name, text, user):
    assert rows(imported("twitter", {name: text}), "posts", "user_id", "text") == [(user, "hi")]


def test_a_folder_of_overlapping_files_has_each_tweet_once(bench):
    files = LAYOUTS | {"ids.txt": FIRST, "notes.csv": b"a,b\n\xe9", "other.jsonl": '{"a": 1}'}
    done = bench("data", "import", write_files("in", files), "--format", "twitter", "--output", "out")
    assert done.out == "out is ready: 2 users, 2 posts\n"
    assert "2 files that are private or of no known kind, not read: ids.txt, notes.csv" in done.err
    assert "1 lines or objects that are no tweet" in done.err
    assert "22 tweets that were collected again" in done.err


def test_a_later_copy_gives_the_likes_and_either_the_whole_text():
    later = V1_TWEET | {"text": f"{CUT} https://t.co/abcdefghij", "truncated": True, "favorite_count": 9}
    corpus = imported("twitter", {"a.jsonl": json_lines(V1_STREAMED, later, {"id": FIRST, "text": "Low"})})
    assert rows(corpus, "posts", "user_id", "text", "likes") == [(ANA, PLAIN, 9)]


def test_edited_deleted_included_and_private_texts_are_no_posts(caplog):
    edits = {"edit_history_tweet_ids": ["9", "10"]}
    lines = json_lines(
        {"data": [v2(10, "mended", **edits), v2(11, "gone")], "includes": {"tweets": [v2(5, "quoted")]}},
        v2(9, "mneded", **edits),
        {"delete": {"status": {"id_str": "11"}}},
        {"data": [{"id": "12", "text": "secret", "event_type": "MessageCreate"}]},
    )
    assert rows(imported("twitter", {"a.jsonl": lines}), "posts", "post_id", "text") == [("10", "mended")]
    for change in ("1 earlier versions", "1 tweets that a notice", "1 tweets that are only in includes"):
        assert change in caplog.text


def test_a_retweet_whose_original_is_not_given_stays_marked(caplog):
    old_csv = 'id,author_id,text,referenced_tweets\n7,8,hello,"[{""type"": ""retweeted""}]"\n'
    corpus = imported("twitter", {"a.jsonl": json_lines(V2_RETWEET), "b.csv": old_csv})
    assert compare_texts(corpus.column("posts", "text")).is_repost.tolist() == [True, True]
    assert corpus.post_tags()[0] == ("birding",)
    assert "1 tweets that are cut short" in caplog.text


def test_follows_come_from_twarcs_lists():
    request = "https://api.twitter.com/2/users/5/{}?max_results=1000"
    files = {
        "users.jsonl": json_lines({"data": [V2_ANA], "__twarc": {"url": request.format("followers")}}),
        "users.csv": f"id,username,name,__twarc.url\n22,bo,Bo,{request.format('following')}\n",
        "follows.csv": "user_id,follows_id\n@ana_b,bo\n5,22\n",
    }
    assert rows(imported("twitter", files), "follows", "user_id", "follows_id") == [
        (ANA, BO),
        ("5", BO),
        (ANA, "5"),
    ]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("users.csv", f"user_id,gender\n{ANA},female"),
        ("users.csv", "Screen Name;Gender\n@ana_b;female"),
        ("users.csv", f"username,id,__twarc.url,gender\nold,{ANA},,female"),
        ("users.json", json.dumps([{"id": ANA, "username": "old", "gender": "female"}], indent=1)),
    ],
)
def test_a_users_file_adds_labels_by_id_or_handle(name, labels):
    corpus = imported("twitter", {"a.jsonl": STREAM, name: labels})
    assert corpus.tables["users"].to_numpy().tolist() == [[ANA, "female", "Ana"], [BO, "", "Bo"]]


def test_all_faults_are_reported_at_once_and_can_be_skipped():
    page = {"data": [v2(1, "good"), v2(2, ["text"]), v2(3, "late", created_at="soon")]}
    files = {
        "a.jsonl": STREAM
        + json_lines(page, v2(FIRST, "mine"), {"id": "8", "username": "bo"})
        + '{"id": "4", "te',
        "b.csv": "id,author_id,text\n1.77223E+18,22,one\n1.77223E+18,22,two\n",
        "users.csv": "username,gender\nbo,male\nnobody,male\n",
    }
    with pytest.raises(InputError) as refused:
        imported("twitter", files)
    causes = [
        "a.jsonl, line 4: a field is missing", "a.jsonl, line 4: time 'soon'", "line 5: tweet '177",
        "a.jsonl, line 7: not JSON", "b.csv, line 2: post_id '1.77223E+18'", "2 rows have this fault",
        "users.csv, line 2: 'bo' has been the handle of several",
    ]  # fmt: skip
    assert [cause for cause in causes if cause not in str(refused.value)] == []
    corpus = imported("twitter", {}, skip_bad_rows=True)
    assert corpus.column("posts", "post_id").tolist() == [FIRST, SECOND, "1"]


LINKS = [{"media_url_https": f"https://example.org/media/{name}.jpg"} for name in ("z", "a")]
ARCHIVE = {
    "data/account.js": archive_file("account", "account", {"accountId": ANA, "accountDisplayName": "Ana"}),
    "data/tweets.js": archive_file(
        "tweets",
        "tweet",
        tweet(1, "two photos", favorite_count="3", extended_entities={"media": LINKS}),
        tweet(2, "RT @bo: theirs", favorite_count="0"),
        tweet(3, f"@bo {CUT} https://t.co/abc", coordinates={"coordinates": ["-100.5", "40.25"]}),
        tweet(4, "Low tide"),
    ),
    "data/tweets-part1.js": archive_file(
        "tweets",
        "tweet",
        tweet(6, "mended", edit_info={"edit": {"initialTweetId": "5"}}),
        tweet(5, "mneded", edit_info={"initial": {"editTweetIds": ["5", "6"]}}),
    ),
    "data/note-tweet.js": archive_file(
        "note_tweet",
        "noteTweet",
        *({"createdAt": ISO, "core": {"text": text}} for text in (PLAIN, "deleted")),
    ),
    "data/following.js": archive_file("following", "following", {"accountId": BO}),
    "data/follower.js": archive_file("follower", "follower", {"accountId": "3"}),
    "data/tweets_media/1-a.jpg": b"second",
    "data/tweets_media/1-z.jpg": b"first",
    "data/tweets_media/6-v.mp4": b"video",
    "data/direct_messages_media/1-b.jpg": b"private",
    "data/direct-messages.js": b"\xff would fail, if it were read",
    "data/deleted-tweets.js": archive_file("deleted_tweets", "tweet", tweet(7, "private")),
}


@pytest.mark.parametrize("source", ["in", "in/data", "in/data/tweets.js"])
def test_an_archive_gives_its_public_parts(source, caplog):
    write_files("in", ARCHIVE)
    import_corpus(source, "out", format="twitter")
    corpus = read_corpus("out")
    posts = corpus.tables["posts"].set_index("post_id")
    assert posts.text.to_dict() == {
        "1": "two photos", "2": "RT @bo: theirs", "3": f"@bo {PLAIN}", "4": "Low tide", "6": "mended",
    }  # fmt: skip
    assert (set(posts.user_id), posts.likes.dropna().to_dict(), posts.latitude["3"]) == (
        {ANA},
        {"1": 3},
        40.25,
    )
    assert [Path("out", path).read_bytes() for path in posts.image["1"].split("|")] == [b"first", b"second"]
    assert {path.read_bytes() for path in Path("out/media").iterdir()} == {b"first", b"second", b"video"}
    assert rows(corpus, "follows", "user_id", "follows_id") == [(ANA, BO), ("3", ANA)]
    assert "1 long texts that fit no tweet" in caplog.text


def test_older_archives_and_several_at_once():
    month = [
        {"id_str": "9", "text": "older", "created_at": "2015-01-24 02:02:37 +0000", "user": {"id_str": "8"}}
    ]
    files = {
        "a/account.js": archive_file("account", "account", {"accountId": BO}),
        "a/tweet.js": "window.YTD.tweet.part0 = " + json.dumps([tweet(1, "old")]) + ";",
        "a/tweet_media/1-a.png": b"x",
        "b/data/js/tweets/2015_01.js": "Grailbird.data.tweets_2015_01 = \n" + json.dumps(month),
    }
    corpus = imported("twitter", files)
    assert rows(corpus, "posts", "user_id", "text") == [(BO, "old"), ("8", "older")]
    assert corpus.filled("posts", "image").tolist() == [True, False]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"archive.zip": b"PK"}, "has no tweet.*unpacked"),
        ({"tweets.js": ARCHIVE["data/tweets.js"][:200]}, r"tweets\.js, line \d+: .* cut short"),
        ({"tweets.js": ARCHIVE["data/tweets.js"] * 2}, "goes on after its list"),
        ({"a.csv.gz": gzip.compress(twarc_csv().encode())[:-9]}, "cut short"),
    ],
)
def test_a_source_that_can_not_be_read_says_why(files, message):
    with pytest.raises(InputError, match=message):
        imported("twitter", files)


def test_a_folder_of_too_many_files_is_refused(monkeypatch):
    monkeypatch.setattr("socialbench.data.importers.twitter.importer.MAX_FILES", 1)
    with pytest.raises(InputError, match="more than 1 CSV and JSON files"):
        import_corpus(write_files("in", {"a.jsonl": "", "b.jsonl": ""}), "out", format="twitter")
