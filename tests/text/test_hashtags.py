import numpy as np
import pandas as pd
import pytest

from socialbench import Corpus
from socialbench.text.hashtags import (
    KnownTags,
    find_hashtags,
    merge_spellings,
    normalise_tag,
    remove_hashtags,
    split_marked,
)
from support.harness import prepare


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
        ("#a\u200cb #ab #نامه\u200cها", ("ab", "نامه\u200cها"), ""),
        ("#ක්\u200dරීඩා #paral·lel· #צה״ל #ལྷ་ས", ("ක්\u200dරීඩා", "paral·lel", "צה״ל", "ལྷ་ས"), "·"),
        ("#ニュー・ヨーク #おはよ〜 #美食～", ("ニュー・ヨーク", "おはよ〜", "美食"), "～"),
        ("たのしい#おまつり ดีมาก#ทะเล", ("おまつり", "ทะเล"), "たのしい ดีมาก"),
        ("#奈良#せんべい", ("奈良", "せんべい"), ""),
        ("#奈良 いい天気#大仏", ("奈良", "大仏"), "いい天気"),
        ("#鬼灭の刃#好看の很", ("鬼灭の刃",), "好看の很"),
        ("by abc#庭院2.0上线# 好", ("庭院2.0上线",), "by abc 好"),
        ("vlog#维生素C# live#Taylor Swift#新歌", ("维生素c", "taylor swift"), "vlog live 新歌"),
        ("3#楼在左，4#楼在右", (), "3 ，4"),
        ("#good old days# again", ("good old days",), "again"),
        ("#K-pop# #iOS17.1#好用 #c++#", ("k-pop", "ios17.1", "c++"), "好用"),
        ("#song in G# #k-pop", ("song", "k"), "in G# -pop"),
        ("#打扫## 厨房# 好 # 阳台 #", ("打扫", "厨房", "阳台"), "好"),
        ("#iPhone 来了！# 好", ("iphone 来了!",), "好"),
        ("#烘焙[话题]# #某某[超话]#", ("烘焙", "某某"), ""),
        ("#__ #3_4 #3d", ("3d",), ""),
        ("#https://a.org #owlhttp://a.org", ("owl",), "://a.org http://a.org"),
        ("a.org/x/#top and/#owl", ("owl",), "a.org/x/ and/"),
        ("[#owl](https://a.org/tags/owl) https://a.org/b", ("owl",), "[ ]( ) https://a.org/b"),
        ("[#owl](/t/owl) [#owl](https://a.org/?q=owl) [b](/b)", ("owl",), "[ ]( ) [ ]( ) [b](/b)"),
        ("#owl a.org/hashtag/owl and/or/tags/x", ("owl",), "and/or/tags/x"),
        ("#美食# 看https://s.a.cn/x/%23美食%23 https://huati.weibo.com/k/美食 好", ("美食",), "看 好"),
        ("see https://a.org/tags/café", (), "see"),
        ("[color=#ff0000]red[/color] color: #abc", ("abc",), "[color= ]red[/color] color:"),
        ("#你好吗？#很好", ("你好吗?",), "很好"),
    ],
)
def test_hashtags(text, tags, rest):
    assert find_hashtags(text) == tags
    assert remove_hashtags(text) == rest


@pytest.mark.parametrize(
    ("text", "listed", "rest"),
    [
        ("in #New York today", ["new york"], "in today"),
        ("#K-Pop! #rock&roll", ["k-pop", "rock&roll"], "!"),
        ("#美食#旅遊 好", ["美食", "旅游"], "好"),
        ("see http://a.org/x#owl", ["owl"], "see http://a.org/x"),
        ("#owl an owl in new york", ["owl", "new york"], "an owl in new york"),
    ],
)
def test_a_listed_tag_goes_whole_where_it_is_marked(text, listed, rest):
    assert remove_hashtags(text, KnownTags(listed)) == rest


def test_a_test_post_s_own_tags_do_not_shape_its_text():
    posts = pd.DataFrame({"text": ["#a"] * 9 + ["in #new york"], "split": ["train"] * 9 + ["test"]})
    texts = [
        prepare("hashtag", Corpus(posts=posts.assign(tags=["a"] * 9 + [tag]))).queries.text.tolist()
        for tag in ("new york", "other")
    ]
    assert texts == [["in york"]] * 2


def test_a_task_takes_listed_tags_out_of_the_text():
    posts = pd.DataFrame(
        {"text": ["in #new york", "in #hong kong"] * 5, "tags": ["new york", "hong kong"] * 5}
    )
    experiment = prepare("hashtag", Corpus(posts=posts))
    assert {*experiment.problem.train.text, *experiment.queries.text} == {"in"}


@pytest.mark.parametrize(
    ("written", "tag"),
    [
        ("\ufeff#Owl\u200b#", "owl"),
        ("#烘焙[话题]#", "烘焙"),
        ("某某[超话]", "某某"),
        ("C#", "c#"),
        ("[话题]", "[话题]"),
    ],
)
def test_one_spelling(written, tag):
    assert normalise_tag(written) == tag


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        *(
            (cell, "a|b")
            for cell in ["#a##b#", "#a #b", "#a#b", "#a, #b", "＃a＃，＃b＃", "#a,b", "# a # # b #"]
        ),
        ("#new york#", "new york"),
        ("#new york #你好，世界#", "new york|你好，世界"),
        ("#a[话题]# #b[话题]#", "a[话题]|b[话题]"),
        ("#c#", "c"),
        ("#C# #java", "C#|java"),
        ("#java, c#", "java|c#"),
        ("##", ""),
    ],
)
def test_a_cell_written_with_marks(cell, names):
    assert "|".join(split_marked(cell)) == names


def cells(*tags):
    return np.fromiter((tuple(cell.split()) for cell in tags), object)


def test_spellings_merge_under_the_commonest_whatever_the_order():
    mixed = cells("攝影 摄影", "攝影 a", "音樂", "音乐", "", "紅葉狩り")
    merged = cells("攝影", "攝影 a", "音乐", "音乐", "", "紅葉狩り").tolist()
    assert merge_spellings(mixed).tolist() == merged
    assert merge_spellings(mixed[::-1]).tolist() == merged[::-1]


def test_a_corpus_in_one_script_keeps_its_spellings():
    tags = cells("旅遊 髮", "發")
    assert merge_spellings(tags) is tags


def test_a_keycap_digit_after_a_mark_is_no_tag():
    assert find_hashtags("rise #4\u20e3 and #5\ufe0f\u20e3") == ()
