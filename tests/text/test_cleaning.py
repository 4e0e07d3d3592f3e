import pandas as pd
import pytest

from socialbench.text.cleaning import plain_texts, visible

MARKUP = [
    ('<p>at dawn <a href="https://a.example/tags/owl" rel="tag">#<span>owl</span></a></p>', "at dawn #owl"),
    ('<font color="#cc0000">sale</font>', "sale"),
    ("<p>one</p> <p>two<br>three<BR/>four</p><ul><li>five<li>six</ul>", "one\ntwo\nthree\nfour\nfive\nsix"),
    ("un<b>believ</b>able <i>cut short", "unbelievable cut short"),
    ('<span class="h-card"><a href="https://a.example/@jo">@<span>jo</span></a></span> hi', "@jo hi"),
    (
        '<a href="x"><span class="invisible">https://</span><span>a.example/lo</span><span>ng</span></a>',
        "https://a.example/long",
    ),
    ("a<script>if (a<b) x = '#f00'</script> b<style>p {color: #fff}</style><!-- #c -->", "a b"),
    ("<!DOCTYPE html><html><body><o:p>word</o:p></body></html>", "word"),
    ('好<span class="url-icon"><img alt=[笑cry] src="a.png" style="width:1em;" /></span>', "好[笑cry]"),
    ('yes<img class="Emoji" alt="😂" src="a.png"> a<img alt="Image" src="a.png">b', "yes😂 a b"),
    ("<a href=/n/小明>@小明</a>你好//<a href='/n/甲'>@甲</a>:好", "@小明 你好//@甲:好"),
    ('nice<a href="x">#owl</a>s 看<a href="x">#话题#</a>吧', "nice #owl s 看#话题#吧"),
    ('真好<a href="x"><img src="a.png"><span>某某的微博视频</span></a>再看', "真好 再看"),
    ('<a title="a > b" href="x">link</a> <video controls>film</video>', "link film"),
    (r"<a class=\"mention hashtag\" href=\"x\">#owl</a>", "#owl"),
    (
        "salt &amp; oil &amp;amp;amp; it&#39;s&nbsp;&#x4E2D; &amp;lt;3 R&amp;D;",
        "salt & oil & it's 中 <3 R&D;",
    ),
    ("&#55357;&#56834; &#xD83D;&#xDE02;", "😂 😂"),
    ("&lt;p&gt;hi &lt;a href=&quot;x&quot;&gt;there&lt;/a&gt;&lt;/p&gt;", "hi there"),
    ("<p>a<b and c>d <3 <grin> ?a=1&copy=2 &notit; x<y</p>", "a<b and c>d <3 <grin> ?a=1&copy=2 &notit; x<y"),
    ('#owl <a href="https://a.example/p?name=owl&amp;i', "#owl"),
    ('so <span style="color:#f00" class="x" ...', "so"),
    ('<a download href="/t/owl">#owl</a> <span itemscope id="owl">b</span>', "#owl b"),
    (r"<a href=\"https:\/\/a.example\">#owl<\/a>", "#owl"),
    ('in<a rel="tag" href="x">owls</a>, <a rel="category tag">new york</a>', "in #owls, #new york#"),
    ("<p>the &lt;script&gt; and &lt;div&gt; elements</p>", "the <script> and <div> elements"),
]
INVISIBLE = [
    ("\ufeff#陶艺\u200b# 好 \u200b\u200b", "#陶艺# 好"),
    ("pot\xadtery \u2066@jo\u2069 \u202ea\x00b\x7f", "pottery @jo ab"),
    ("\ue627陶艺超话", "陶艺超话"),
    ("a\u200db\u200cc 😂\u200d d\U000e0067", "abc 😂 d"),
    ("one\x0btwo\x85three", "one two three"),
]
BOILERPLATE = [
    ("转发微博", ""),
    ("轉發微博。", ""),
    ("Repost", ""),
    ("转发微博[哈哈]", "[哈哈]"),
    ("#陶艺【话题】#", "#陶艺#"),
    ("转发微博//@甲:转发微博//@乙:面包", "//@甲://@乙:面包"),
    ("Repost//@甲:Repost", "//@甲:"),
    ("详情O网页链接再看", "详情 再看"),
    ("新歌上线网页链接 好听", "新歌上线 好听"),
    ("详情：网页链接，欢迎", "详情：，欢迎"),
    ("太好笑了L某某的微博视频", "太好笑了"),
    ("我在L市看LOL！L某某Abc的秒拍视频#话题#", "我在L市看LOL！#话题#"),
    ("好听 LAbc_1的微博视频", "好听"),
    ("好听 某某的微博视频", "好听"),
    ("今天的面包烤好了某某的微博视频", "今天的面包烤好了某某"),
    ("很长的一段 ...展开全文c", "很长的一段 ..."),
    ("很长的一段...全文", "很长的一段..."),
    ("很长的一段收起全文d", "很长的一段"),
    ("哈哈 查看图片 //@甲:分享图片", "哈哈  //@甲:"),
    ("面包 [组图共9张] 原图", "面包"),
    ("#陶艺[话题]# #某某[超话]# #ootd[话题]#好 #a[话题]", "#陶艺# #某某# #ootd#好 #a"),
    ("抱歉，此微博已被作者删除。查看帮助：http://t.cn/abc", ""),
    ("唉//@甲:抱歉，由于作者设置，你暂时没有这条微博的查看权限哦。查看帮助： O网页链接", "唉//@甲:"),
    ("该账号因被投诉违反《微博社区公约》的相关规定，现已无法查看。", ""),
    ("[deleted]", ""),
    ("A title\n[removed]", "A title"),
    ("This Tweet was deleted by the Tweet author. Learn more", ""),
]
UNCHANGED = [
    "",
    "<3 a < b, a<b and c>d, >_< x<y",
    'if a<b x=1, or a<i said "no"',
    "<grin> <<书名>> <name@example.com> <http://a.example> </rant>",
    "List<Object> at <time>, a<b>c, the <script> tag, <!-- and on",
    "R&D; AT&T http://a.example/?a=1&copy=2&reg=3 &notit;",
    "👨\u200d👩\u200d👧 🏳️\u200d🌈 🏃🏽\u200d♀️ 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "ප්\u200dරේමය می\u200cروم അവന്\u200d \ue056 a\tb\nc",
    "请转发微博抽奖",
    "转发微博的人很多",
    "这个网页链接打不开，把网页链接发给我，就是那个网页链接",
    "我喜欢分享图片",
    "点击查看图片",
    "我爱看他的微博视频",
    "看了LOL比赛的微博视频以后很开心",
    "请阅读全文，讨论已经展开",
    "他说此微博已被删除了",
    "RT @jo: Repost this, it was [deleted]",
    "Repost @jo: hello",
    "#ootd[话题]#2024 #🐱[话题]#",
    "#网页链接# 这个[话题]很好",
]


def clean(*texts):
    plain, counts = plain_texts(pd.Series(texts, dtype="str"))
    return plain.tolist(), counts


@pytest.mark.parametrize(
    ("text", "plain", "fault"),
    [(*case, "markup") for case in MARKUP]
    + [(*case, "invisible") for case in INVISIBLE]
    + [(*case, "boilerplate") for case in BOILERPLATE],
)
def test_a_fault_goes_and_is_counted_once(text, plain, fault):
    texts, counts = clean(text)
    assert texts == [plain]
    assert [(fault in phrase, count) for phrase, count in counts.items()] == [(True, 1)]
    assert clean(plain) == ([plain], {})


@pytest.mark.parametrize("text", UNCHANGED)
def test_an_authors_text_stays(text):
    assert clean(text) == ([text], {})


def test_a_column_keeps_its_index_and_each_cell_counts():
    cells = ["<p>转发&#8203;微博</p>", " fine ", "a&amp;b", "a&amp;b"]
    column = pd.Series(cells, index=[7, 3, 3, 1], dtype="str")
    plain, counts = plain_texts(column)
    pd.testing.assert_series_equal(plain, pd.Series(["", "fine", "a&b", "a&b"], column.index, "str"))
    assert list(counts.values()) == [3, 1, 1]
    assert column.tolist() == cells
    assert clean() == ([], {})


def test_visible_leaves_markup_and_boilerplate():
    assert visible("<b>转发\u200b微博</b>") == "<b>转发微博</b>"
