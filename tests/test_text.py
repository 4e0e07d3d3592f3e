import pytest

from socialbench import tokenise
from socialbench.text.hashtags import find_hashtags, remove_hashtags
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
        ("用Python写", "用 python 写"),
        ("", ""),
    ],
)
def test_tokens(text, tokens):
    assert [token.replace(" ", "_") for token in tokenise(text)] == tokens.split()


def test_content_words_drop_stop_words_numbers_handles_and_links():
    assert content_words("The violin de la 我们的足球 2024 @someone http://a.org :) #Live") == [
        "violin",
        "足球",
        "#live",
    ]
    topical = "ai research computer tv home sea trabajo"
    assert content_words(topical) == topical.split()


@pytest.mark.parametrize(
    ("text", "tags", "rest"),
    [
        ("#Tag and #tag, #Mañana", ("tag", "mañana"), "and ,"),
        ("#话题#正文＃另一个＃", ("话题", "另一个"), "正文"),
        ("今天#NBA#很好 #a#b", ("nba", "a", "b"), "今天 很好"),
        ("#美食 #旅行 好", ("美食", "旅行"), "好"),
        ("#美食#旅行#摄影 好", ("美食", "旅行", "摄影"), "好"),
        ("#一#正文#二，三#", ("一", "二,三"), "正文"),
        ("#编程 我在学C#", ("编程",), "我在学C#"),
        ("#code in C# or F#", ("code",), "in C# or F#"),
        ("it&#39;s no #9 at http://a.org/x#top", (), "it&#39;s no at http://a.org/x#top"),
        ("fun#love, C#很好", (), "fun , C#很好"),
        ("今天#美食，#旅行,#摄影", ("美食", "旅行", "摄影"), "今天 ， ,"),
        ("#nba 真好看！#湖人 加油", ("nba", "湖人"), "真好看！ 加油"),
        ("＃Tag ＃ＴＡＧ #tag", ("tag",), ""),
        ("2024#新年快乐#大家好", ("新年快乐",), "2024 大家好"),
        ("恭喜@abc123#春晚#真好看", ("春晚",), "恭喜@abc123 真好看"),
        (
            "看http://t.cn/A6x#春晚#好 http://t.cn/b#NBA#好",
            ("春晚", "nba"),
            "看http://t.cn/A6x 好 http://t.cn/b 好",
        ),
        ("维生素C#健康#好", ("健康",), "维生素C 好"),
        ("学C#很好#编程#", ("编程",), "学C#很好"),
        ("C#和F#", (), "C#和F#"),
        ("#Taylor Swift#新歌", ("taylor swift",), "新歌"),
        ("Awww...#cute http://t.co/abc,#love", ("cute", "love"), "Awww... http://t.co/abc,"),
        ("开心 #美食#旅行#摄影#日常", ("美食", "旅行", "摄影", "日常"), "开心"),
        ("#话题#今天的正文比较长一些#另一个#好的", ("话题", "另一个"), "今天的正文比较长一些 好的"),
        ("#a\u200cb", ("a\u200cb",), ""),
        ("#你好吗？#很好", ("你好吗?",), "很好"),
    ],
)
def test_hashtags(text, tags, rest):
    assert find_hashtags(text) == tags
    assert remove_hashtags(text) == rest
