import pytest

from socialbench import tokenise
from socialbench.text.tokens import content_words


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("我们今天学习猫", "我们 今天 学习 猫"),
        ("我們今天學習貓", "我们 今天 学习 猫"),
        ("¡Mañana, Ñandú! Don’t ＳＴＯＰ", "mañana ñandú don't stop"),
        ("cafe\u0301 a 1", "café a 1"),
        ("好😂😂👍🏽👨‍👩‍👧🇪🇸❤️", "好 😂 😂 👍🏽 👨‍👩‍👧 🇪🇸 ❤"),
        ("好[捂臉]ok :) :D ;-( <3 ^_^", "好 [捂脸] ok :) :D ;-( <3 ^_^"),
        ("12:30 std::vector", "12 30 std vector"),
        ("#Tag今天 #話題#好 #iPhone 发布会#", "#tag今天 #话题 好 #iphone_发布会"),
        (
            "看http://t.cn/Ab?x=1#top，好 (www.example.org/a).",
            "看 http://t.cn/Ab?x=1#top 好 www.example.org/a",
        ),
        ("@Some_One: me@example.org @小明 好", "@some_one me example org @小明 好"),
        (
            "[笑cry][笑哭R][doge][awsl][打call][哆啦A梦吃惊]",
            "[笑cry] [笑哭R] [doge] [awsl] [打call] [哆啦A梦吃惊]",
        ),
        ("[video] [猫vs狗]", "video 猫 vs 狗"),
        ("#Taylor Swift#唱歌", "#taylor_swift 唱歌"),
        ("#good old days# again", "#good_old_days again"),
        ("RT@jo smart@jo sh!@t @_@ @josé", "rt @jo smart jo sh t _ josé"),
        ("と@joさん @jo@a.example @https://a.org", "と @jo さん @jo@a.example https://a.org"),
        ("好！@jo ok@小明@a小红-1：#话题#@al", "好 @jo ok @小明 @a小红-1 #话题 @al"),
        ("用Python写", "用 python 写"),
        ("", ""),
    ],
)
def test_tokens(text, tokens):
    assert [token.replace(" ", "_") for token in tokenise(text)] == tokens.split()


def test_content_words_drop_stop_words_numbers_handles_and_links():
    assert content_words("The violin de la 我们的足球 2024 @someone @jo@a.example http://a.org :) #Live") == [
        "violin",
        "足球",
        "#live",
    ]
    topical = "ai research computer tv home sea trabajo"
    assert content_words(topical) == topical.split()
