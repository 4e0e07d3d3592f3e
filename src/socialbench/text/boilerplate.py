"""Words that a platform writes into a post, and that say nothing of its author or its topic."""

import regex

# What Weibo writes for a repost without a comment, or a picture without a caption.
_NO_COMMENT = "转发微博|轉發微博|转发微薄|快转微博|分享图片|分享圖片|分享视频|秒拍视频|微博视频|显示地图"
# The text of a link. Before it, the desktop site has a letter that its font draws as an icon.
_LINK_LABELS = "网页链接|網頁鏈接|網頁連結|查看图片|查看圖片|查看动图|评论配图|图片评论|抽奖详情"
_VIDEO = "的(?:微博|秒拍)(?:视频|視頻|直播)"
_FOLD = "展开|展開|收起"
_TAG_KINDS = "话题|話題|超话|超話|地点|商品|品牌"
_CHINESE_NOTICES = (
    "(?:抱歉[，,])?[此该]微博已被(?:作者|原作者)?删除",
    "抱歉[，,]此微博不适宜对外公开(?:。如需帮助[，,]请联系客服)?",
    "抱歉[，,]由于作者(?:隐私)?设置[，,]你(?:暂时)?没有[^。]{1,16}",
    "抱歉[，,]作者已设置仅展示半年内微博[，,]此微博已不可见",
    "抱歉[，,]根据作者设置的微博可见时间范围[，,]此微博已不可见",
    "该(?:微博|账号|内容)因[^。]{1,50}(?:已被删除|已无法查看)",
    "微博不存在或暂无查看权限",
)
_ENGLISH_NOTICES = (
    r"\[(?:deleted|removed|deleted by user| ?Removed by (?:Reddit|moderator) ?)\]",
    r"This (?:Tweet|[Pp]ost) (?:is unavailable|was deleted by the (?:Tweet|[Pp]ost) author)",
    r"This (?:Tweet|[Pp]ost) from @\w+ has been withheld in [^.]{1,120}",
    r"account is temporarily unavailable because it violates the (?:Twitter|X) Media Policy",
)

TAG_KIND = rf"[\[【](?:{_TAG_KINDS})[\]】]"
"""What Xiaohongshu and Weibo add to a tag's name, as in "#陶艺[话题]#"."""
MAYBE_BOILERPLATE = (
    rf"{_NO_COMMENT}|{_LINK_LABELS}|{_VIDEO}|(?:{_FOLD})(?:[cd\s]|$)|全文|组图共|Repost|{TAG_KIND}"
    rf"|已被(?:作者|原作者)?删除|已无法查看|微博不存在|抱歉[，,]|{'|'.join(_ENGLISH_NOTICES)}"
)
"""A pattern that RE2 reads too."""

_AFTER_A_NAME = r"(?:@[\w\-·]{1,30} ?|转发理由|转发内容)[:：] ?"
_END = r"(?=\s|//|$)"
# After these, the same words are part of a sentence: "这个网页链接", "点击查看图片", "他的微博视频".
_IN_A_SENTENCE = "[的个個条该此这這那些击擊法能么以请請]"
_PRONOUN = "(?:[我你您他她它们們谁]|自己|别人)"
# A name is at most 30 wide, and a Chinese character counts twice.
_NAME_PART = r"(?>\p{Han}|[A-Za-z0-9_\-·]{1,2})"
_FORMS = (
    rf"(?<=^|\s|{_AFTER_A_NAME})(?:{_NO_COMMENT})[。.]?(?:{_END}|(?=\[))",
    rf"(?<=^|//{_AFTER_A_NAME})Repost(?: Weibo)?(?=\s*(?://\s?@|$))",
    rf"[O¡](?:{_LINK_LABELS})",
    rf"(?<!{_IN_A_SENTENCE})(?:{_LINK_LABELS}){_END}",
    rf"(?<![\p{{Han}}#“《「\"])(?:{_LINK_LABELS})(?!\p{{Han}})",
    # Where the name's start is not marked by the icon or a space, it stays, with the words before it.
    rf"L(?<![A-Za-z]L)(?=\p{{Han}})(?![码号型形市])(?:(?!L\p{{Han}}){_NAME_PART}){{1,15}}?{_VIDEO}",
    rf"(?<=^|[^\w@])L{_NAME_PART}{{1,15}}?{_VIDEO}{_END}",
    rf"(?<=\s){_NAME_PART}{{1,10}}?(?<!{_PRONOUN}){_VIDEO}{_END}",
    rf"(?<!{_PRONOUN}){_VIDEO}{_END}",
    rf"(?<![A-Za-z])L(?:秒拍|微博)视频{_END}",
    # The dots stay, since they show that a text is cut short.
    rf"(?:{_FOLD})全文[cd](?![A-Za-z])|(?:{_FOLD})[cd]{_END}|(?<=\s)(?:{_FOLD})全文{_END}",
    rf"(?<=(?:\.\.\.|…)\s{{0,3}})(?:(?:{_FOLD})?全文|{_FOLD})(?:[:：](?= ?http)|{_END})",
    r"\[组图共\d+张\](?:\s*原图)?",
    # It stays where it alone shows that a tag is closed, as in "#ootd[话题]#2024".
    rf"{TAG_KIND}(?<=[#＃]\w{{1,64}}....|\p{{Han}}[^#＃]{{0,64}}....)(?=[#＃](?![^\W\p{{Han}}]))",
    r"\[(?<=[#＃]\w{1,64}.)(?:话题|話題)\](?![#＃])",
    rf"(?<=^|\s|//|{_AFTER_A_NAME})(?:{'|'.join(_CHINESE_NOTICES)})[。.!！]?"
    rf"(?:\s?查看帮助[:：]?\s{{0,3}}(?:https?://[!-~]+|O?网页链接)?)?{_END}",
    rf"(?<=^|\n)(?:@?\w{{1,15}}'s )?(?:{'|'.join(_ENGLISH_NOTICES)})\.?(?: Learn more\.?)?$",
)
_BOILERPLATE = regex.compile("|".join(_FORMS))
_MAYBE = regex.compile(MAYBE_BOILERPLATE)
_LINK_LABEL = regex.compile(rf"[O¡]?(?:{_LINK_LABELS})|\S{{1,31}}{_VIDEO}|(?:{_FOLD})?全文[cd]?")


def remove_boilerplate(text: str) -> str:
    return _BOILERPLATE.sub(_gap, text) if _MAYBE.search(text) else text


def is_link_label(text: str) -> bool:
    """Whether the whole text of a link is the platform's own."""
    return bool(_LINK_LABEL.fullmatch(text))


def _gap(match: regex.Match[str]) -> str:
    """A space, if two words would otherwise run together."""
    before, after = (
        match.string[match.start() - 1 : match.start()],
        match.string[match.end() : match.end() + 1],
    )
    return " " if before.isalnum() and after.isalnum() else ""
