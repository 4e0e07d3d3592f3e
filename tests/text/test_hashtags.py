import pytest

from socialbench.text.hashtags import find_hashtags, remove_hashtags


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
