import numpy as np
import pytest

from socialbench.text.removal import remove_words, spelling


@pytest.mark.parametrize(
    ("words", "text", "rest"),
    [
        ("Cat", "The CAT, a Category http://a.org/cat @cat", "The , a Category http://a.org/cat @cat"),
        ("don’t covid-19", "I don't fear COVID-19 at 19", "I fear at 19"),
        ("学习", "我們今天學習貓", "我們今天 貓"),
        ("海", "上海的海", "上海的"),
        ("每日打卡", "每日打卡 每日跑步", "每日跑步"),
        ("newyork", "new york", "new york"),
        ("cat", "#cat#dog #话题#cat", "#dog #话题#"),
        ("#cat #话题", "#Cat cat #话题#正文", "cat 正文"),
        ("[笑cry]", "好[笑cry]❤️", "好 ❤️"),
        ("cat", "İ cat dog", "i̇ dog"),
        ("cat", "Ｄog  dog", "Ｄog  dog"),
    ],
)
def test_whole_tokens_go_in_any_spelling(words, text, rest):
    assert remove_words(np.array([text, ""], object), list(map(spelling, words.split()))).tolist() == [
        rest,
        "",
    ]
