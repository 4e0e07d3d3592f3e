"""`bench data import --format pan`, on made-up files in the layout of each year."""

from pathlib import Path

import pytest

from socialbench import InputError, import_corpus, read_corpus
from support.files import write_files
from support.sources import SOURCES, author, imported, rows

PARTS = {
    "training/en/a.xml": author("one"),
    "training/en/truth.txt": "a:::male",
    "test/en/b.xml": author("two"),
}
BOTH = [("a", "male", "train"), ("b", "female", "test")]


def conversations(*texts, labels=""):
    inner = "".join(f'<conversation id="1">{text}</conversation>' for text in texts)
    return f'<author lang="en" {labels}><conversations count="{len(texts)}">{inner}</conversations></author>'


def test_parts_and_unlabelled_authors_are_kept():
    corpus = imported("pan", SOURCES["pan"])
    assert rows(corpus, "users", "user_id", "gender", "region", "split") == [
        ("007", "female", "peru", "train"), ("b", "male", "spain", "train"),
        ("c", "female", "peru", "test"), ("d", "", "", "test"),
    ]  # fmt: skip
    assert corpus.column("posts", "text").tolist()[:2] == ["os espero <3 ?a&copy=2", "¿qué?"]


def test_2018_brings_its_photos_readable_or_not():
    files = {"en/en.txt": "a:::F:::25-34\n", "en/text/a.xml": author("hi"), "en/text/._a.xml": "junk"}
    corpus = imported("pan", files | {"en/photo/a/a.10.png": b"ten", "en/photo/a/a.2.jpeg": b"two"})
    assert rows(corpus, "users", "gender", "age") == [("female", "25-34")]
    assert [Path("out", path).read_bytes() for path in corpus.column("posts", "image")[1:]] == [
        b"two",
        b"ten",
    ]


@pytest.mark.parametrize(
    "name",
    ["test/en.txt", "test/en-truth.txt", "test/truth-en.txt", "test/truth.txt", "test/English.txt",
     "test/en_labels/truth.txt", "labels/en-test.txt"],
)  # fmt: skip
def test_a_truth_is_found_outside_its_authors_folder(name):
    others = {"test/es.txt": "z:::male", "test/readme.txt": "Lines are id:::gender"}
    corpus = imported("pan", PARTS | others | {name: "b:::human:::female"})
    assert rows(corpus, "users", "user_id", "gender", "split") == BOTH


@pytest.mark.parametrize("name", ["en.txt", "en-truth.txt", "truth.txt"])
def test_one_languages_folder_finds_the_truth_beside_it(name):
    write_files("test", {"en/text/b.xml": author("two"), name: "b:::female", "es.txt": "b:::male"})
    import_corpus("test/en", "out", format="pan")
    assert rows(read_corpus("out"), "users", "user_id", "gender") == [("b", "female")]


def test_a_part_that_was_unpacked_deeper_is_not_lost():
    deep = "pan18-test-2018-03-20/pan18-test-2018-03-20/all"
    files = {"training/en/text/a.xml": author("one"), "training/en/en.txt": "a:::male"}
    corpus = imported("pan", files | {f"{deep}/en/text/b.xml": author("two"), f"{deep}/en.txt": "b:::female"})
    assert rows(corpus, "users", "user_id", "gender", "split") == BOTH


def test_labels_under_another_name_are_not_lost_silently(caplog):
    with pytest.raises(InputError, match=r"answers\.txt may be the truth"):
        imported("pan", PARTS | {"test/answers.txt": "b:::female"})
    Path("in/test/answers.txt").unlink()
    assert rows(imported("pan", {"dev.zip": ""}), "users", "gender") == [("male",), ("",)]
    assert "en has no truth file" in caplog.text
    assert "dev.zip. To import that part too" in caplog.text


def test_several_languages_are_named_with_the_way_to_keep_one():
    files = {name.replace("/en/", "/english/"): text for name, text in PARTS.items()}
    files |= {
        "test/english.txt": "b:::female",
        "test/spanish.txt": "c:::male",
        "test/spanish/c.xml": author("y"),
    }
    with pytest.raises(InputError, match=r"several languages: english, spanish\. .* such as in.*english\."):
        imported("pan", files)
    Path("in/test/spanish").rename("spanish")
    assert rows(imported("pan", {}), "users", "user_id", "gender", "split") == BOTH


def test_2013_has_its_labels_in_names_and_elements_and_its_text_in_html():
    page = '<![CDATA[<p>Fish &amp; <a href="http://a.b/#top">chips</a></p>]]>'
    files = {
        "training/en/a1_en_20s_male.xml": conversations(page, "one<br/>two &lt; <b>three</b>"),
        "training/en/a2.xml": conversations("x", labels='gender="female" age_group="10s"'),
        "test/en/b1_en_XXX_XXX.xml": conversations("y", labels='gender="XXX" age_group="XXX"'),
        "test/truth-en.txt": "b1:::female:::30s:::other\n",
    }
    corpus = imported("pan", files)
    assert rows(corpus, "users", "user_id", "gender", "age", "split") == [
        ("a1", "male", "20s", "train"), ("a2", "female", "10s", "train"), ("b1", "female", "30s", "test"),
    ]  # fmt: skip
    assert rows(corpus, "posts", "post_id", "text")[:2] == [
        ("a1-0", "Fish & chips"),
        ("a1-1", "one\ntwo < three"),
    ]


def test_all_faults_are_reported_at_once_and_can_be_skipped():
    files = SOURCES["pan"] | {
        "test/truth.txt": "zz:::male\nc:::male\nc:::female\nc:::male\nd\nd:::1\nd:::female",
        "test/e.xml": "<author><document>",
        "test/f.xml": '<!DOCTYPE a [<!ENTITY e "x">]><author>&e;</author>',
        "test/b.xml": author("x"),
        "test/g_en_20s_male.xml": conversations("x", labels='gender="female"'),
    }
    Path("secret").write_text("x")
    write_files("in", {"test/photo/d/d.0.png": b"x"})
    Path("in/test/photo/d/d.1.png").symlink_to(Path("secret").resolve())
    with pytest.raises(InputError) as refused:
        imported("pan", files)
    causes = [
        "truth.txt, line 1: author 'zz' has no XML", "line 3: author 'c' is listed before",
        "line 5: not written as", "line 6: '1' is no gender", "e.xml: not XML (no element found: line 1",
        "f.xml: declares XML entities", "b.xml: author 'b' is in another folder",
        "male.xml: author 'g' is listed before", "photo 'd.1.png' leads out",
    ]  # fmt: skip
    assert [cause for cause in causes if cause not in str(refused.value)] == []
    assert not Path("out").exists()
    corpus = imported("pan", {}, skip_bad_rows=True)
    assert rows(corpus, "users", "user_id", "gender")[2:] == [("c", ""), ("d", "female"), ("g", "")]
    assert len(corpus.media_digests) == 1


def test_authors_without_any_truth_are_refused():
    with pytest.raises(InputError, match="has no truth file"):
        imported("pan", {"en/a.xml": author("one")})


def test_names_may_be_in_capitals():
    corpus = imported("pan", {"a.xml": author("one"), "b.XML": author("two"), "TRUTH.TXT": "a:::F\nb:::M"})
    assert rows(corpus, "users", "user_id", "gender") == [("a", "female"), ("b", "male")]
