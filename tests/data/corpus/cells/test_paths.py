from pathlib import Path

import pandas as pd
import pytest

import socialbench
from socialbench import Corpus, import_corpus, read_corpus
from support.files import write_files
from support.harness import prepare

MEDIA = {"a.png": b"a", "sub/b c.JPEG": b"b", "d,e.png": b"d"}


def images(*cells):
    return Corpus(posts=pd.DataFrame({"image": cells}), media=MEDIA).column("posts", "image").tolist()


@pytest.mark.parametrize(
    "written",
    [
        "a.png|sub/b c.JPEG", "a.png,sub\\b c.JPEG", "a.png; sub/b c.JPEG;", "a.png sub/b c.JPEG",
        "['a.png', 'sub/b c.JPEG']", ["a.png", "sub/b c.JPEG", "a.png"],
        "[a.png, sub/b c.JPEG]", "a.png,sub/b c.JPEG,https://img.example/x",
    ],
)  # fmt: skip
def test_spellings_of_two_images(written):
    assert images(written) == ["a.png|sub/b c.JPEG"]


def test_links_are_left_out_and_counted(caplog):
    links = [
        "https://img.example/a.png",
        "//img.example/a",
        "pic.example.com/a.jpg",
        "data:image/png;base64,AA==",
    ]
    assert images(*links, "无", "d,e.png") == [""] * 5 + ["d,e.png"]
    assert "image: 4 with links, which are never fetched" in caplog.text


@pytest.mark.parametrize("path", ["www.png", "img.example.com/a.jpg"])
def test_a_file_whose_name_is_like_a_link_is_read(path):
    posts = pd.DataFrame({"image": [path]})
    assert Corpus(posts=posts, media={path: b"a"}).column("posts", "image").tolist() == [path]


def test_a_video_may_be_listed_but_not_several():
    def videos(*cells):
        return Corpus(posts=pd.DataFrame({"video": cells}), media=MEDIA).column("posts", "video").tolist()

    assert videos("[]", ["https://a.example/v"], "['https://a.example/v']", ["a.png"]) == [*[""] * 3, "a.png"]
    with pytest.raises(socialbench.InputError, match="several files"):
        videos("a.png|d,e.png")


def test_an_import_copies_every_image(bench):
    write_files("in", MEDIA | {"posts.csv": 'text,image\nx,"a.png,d,e.png"\n'})
    import_corpus("in", "out")
    (cell,) = read_corpus("out").column("posts", "image")
    assert [Path("out", path).read_bytes() for path in cell.split("|")] == [b"a", b"d"]
    assert "2 files, on 1 posts" in bench("data", "describe", "out").out


def with_two_images(**columns):
    media = {f"{number}.png": str(number).encode() for number in range(80)}
    posts = pd.DataFrame(
        {"user_id": range(40), "image": [f"{n}.png|{n + 40}.png" for n in range(40)]} | columns
    )
    return {"posts": posts, "media": media}


def test_every_image_reaches_a_method_and_a_split():
    users = pd.DataFrame(
        {"user_id": range(40), "gender": ["f", "m"] * 20, "split": ["train"] * 30 + ["test"] * 10}
    )
    corpus = Corpus(users=users, **with_two_images())
    network = prepare("gender", corpus).folds[0][0].network
    post, keys = network.posts.all_images()
    numbers = pd.Series([int(network.read_media(key)) for key in keys]).groupby(post).agg(tuple)
    assert sorted(numbers) == [(number, number + 40) for number in range(40)]
    socialbench.split("gender", corpus, "split")
    (folder,) = {path.parent for path in Path("split").rglob("posts.jsonl")}
    assert len(read_corpus(folder).media_digests) == 80


def test_posts_that_share_a_later_image_are_copies():
    tables = with_two_images(tags="t", split=["train"] * 30 + ["test"] * 10)
    tables["posts"].loc[39, "image"] = "39.png|40.png"
    assert len(prepare("hashtag", Corpus(**tables)).queries) == 9
