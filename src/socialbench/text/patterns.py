"""The pieces of a post that stay whole, as patterns for the `regex` module."""

_MARK = "[#＃]"
# Chinese has no spaces, so a Han character ends a Latin word, and may stand right before a mark.
LETTER = r"[[\p{L}\p{M}\p{N}_]--[\p{Han}\uFE0E\uFE0F\u20E3]]"
_KANA = r"[\p{Hiragana}\p{Katakana}ーｰﾞﾟ\u3099\u309A]"
_UNSPACED = rf"[{_KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}]"
_SPACED_LETTER = rf"[{LETTER}--{_UNSPACED}]"

# A link ends where a tag starts: at ",#tag", and at "#tag#", since a fragment has one mark.
LINK = (
    r"(?i:https?://|(?<![a-z0-9])www\.(?=[a-z0-9]))"
    r"(?:(?!,#|#\w{1,64}#)[[!-~]--[<>\x22]])*[A-Za-z0-9/=_\-]"
)
# "@name@host.example" is an address on Mastodon, and no more a mention than an email address is.
ADDRESS = r"@(?<![A-Za-z0-9_]@)[A-Za-z0-9_]++@[A-Za-z0-9\-]++(?:\.[A-Za-z0-9\-]++)+"

# Twitter's names are ASCII. Weibo's may hold Chinese, and follow anything, since no space comes first.
MENTION = (
    r"@(?:\p{Han}[\w\-]*"
    r"|(?:(?<![A-Za-z0-9_!#$%&*@]@)|(?<=(?:(?<![A-Za-z0-9_])[Rr][Tt]|[^\x00-\x7F][!#]{1,8})@))"
    r"[A-Za-z0-9_]++(?:\p{Han}[\p{Han}A-Za-z0-9_\-]*|(?!@(?!\p{Han})|[\p{Latin}\u0300-\u036F]|://)))"
)

# As on Twitter, a tag holds joiners, and the signs that Cyrillic, Hebrew, Japanese and Tibetan spell with.
_SIGNS = r"\u200C\u200D\uA67E\u05BE\u05F3\u05F4\u3003\u309B\u309C\u0F0B\u0F0C"
_TAG_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_{_SIGNS}]--[\uFE0E\uFE0F\u20E3]]"
# Dots and waves join two parts of a name. A wave also ends a Japanese one, and NFKC makes it a tilde.
_NAME = (
    rf"{_TAG_LETTER}++(?:[·・･゠〜～]{_TAG_LETTER}++|~(?<={_KANA}~)(?={_KANA}){_TAG_LETTER}++)*+"
    rf"(?:[〜～](?<={_KANA}.))?+"
)

# `#话题#`. Any punctuation may stand inside if it is Chinese.
# In "#美食，#旅行" and "#湖人 真好看！#加油" the second mark opens a tag, and does not close one.
_C_OR_F = rf"(?<!{LETTER})[CFcf]"
_NOT_AN_END = rf"\s|[,，、;；]|\s[^#＃]*(?<!{LETTER})[CF]"
_OPENS_ANOTHER = (
    rf"(?<=\s[^#＃]*[!！?？。.~～]{_MARK}){_TAG_LETTER}"
    # Only Chinese closes tags, and it borrows no kana but の: "#京都#うどん" is two.
    rf"|{_TAG_LETTER}{{0,16}}?[[{_UNSPACED}\p{{Hangul}}]--[の]]"
    rf"|(?<=[{_KANA}--[の]][^#＃]{{0,63}}{_MARK}){_TAG_LETTER}"
)
_CHINESE_NAME = rf"(?=[^#＃\n]{{0,63}}\p{{Han}})(?!\s)[^#＃\n]{{1,64}}+(?<!{_NOT_AN_END})"
# "#hello big world#". A last word of one letter is a language or a note, as in "#code in C#".
_SPACED_NAME = rf"{LETTER}++(?:[ '’&.:\-]{{1,3}}+{LETTER}++){{1,7}}+(?<! [A-Za-z]|{_C_OR_F})"
_CLOSED_TAG = (
    rf"{_MARK}(?:{_CHINESE_NAME}{_MARK}"
    rf"|{_NAME}(?:[.:&'’+\-]{_TAG_LETTER}*+){{0,4}}+(?<![.:&'’\-]){_MARK}(?!{LETTER})"
    rf"|{_SPACED_NAME}{_MARK}(?!{LETTER})"
    # Weibo takes "# 收纳#" too.
    rf"| (?=[^#＃\s]{{0,63}}\p{{Han}}){_NAME}(?:{_MARK}(?!{_NAME}{_MARK})| {_MARK}(?!{_TAG_LETTER}))"
    rf")(?!{_OPENS_ANOTHER})"
)
# "2024#新年#好" has a closed tag. "C#很好#编程#", "C#和F#" and "3#楼，4#楼" don't start with one.
_CLOSED_AFTER_A_LETTER = (
    rf"(?<={_SPACED_LETTER})(?!(?<={_C_OR_F})(?:{_MARK}{_TAG_LETTER}++){{2}}{_MARK}){_MARK}"
    rf"(?:{_NAME}(?<!{_C_OR_F}){_MARK}(?!(?<!\p{{Han}}.){LETTER})"
    rf"|(?<!{_C_OR_F}.)(?:{_CHINESE_NAME}|{_SPACED_NAME}(?={_MARK}\p{{Han}}))"
    rf"(?<!\d(?<=\d{_MARK}[^#＃]*)){_MARK}(?!{_OPENS_ANOTHER}))"
)
# An open tag has a letter, and ends where a link starts.
_HAS_A_LETTER = r"(?=[\p{N}_]*+[[\p{L}\p{M}]--[\uFE0E\uFE0F\u20E3]])"
_OPEN_TAG = rf"{_MARK}{_HAS_A_LETTER}(?:{_NAME}(?!://)|{_TAG_LETTER}+?(?=https?://))"
# "#美食#旅行#摄影" has an odd number of marks, so it is three open tags and not one closed tag.
_ODD_RUN = rf"{_MARK}{_NAME}(?:(?:{_MARK}{_NAME}){{2}}){{1,32}}+(?![^\s#＃]*{_MARK}|://)"
# So are four or more short ones that stand apart, as in "#美食#旅行#摄影#日常".
_SHORT_RUN = rf"(?<!\S)(?:{_MARK}{_TAG_LETTER}{{2,6}}){{4,}}(?!\S)"
_BARE_LINK = r"[A-Za-z0-9]\.[a-z]{2,6}(?:/[A-Za-z0-9_.\-]{0,64}){0,8}/"
# An open tag does not follow a letter (C#), an ampersand (&#39;), a link without its scheme, or "color=".
HASHTAGS = (
    rf"(?={_MARK})(?:{_CLOSED_AFTER_A_LETTER}|(?<!{_SPACED_LETTER}|&|color=)"
    rf"(?:(?=[#＃][^#＃\n]*+[#＃])(?:{_ODD_RUN}|{_SHORT_RUN}|{_CLOSED_TAG})|(?<!{_BARE_LINK})(?:{_OPEN_TAG})+))"
)

_PICTOGRAPH = r"\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}\U000E0020-\U000E007F]*"
EMOJI = rf"{_PICTOGRAPH}(?:\u200D{_PICTOGRAPH})*|\p{{Regional_Indicator}}{{2}}|[0-9#*]\uFE0F?\u20E3"

# Most names of the Chinese platforms' pictures have Chinese in them. These have none.
_LATIN_NAMES = (
    "doge|good|ok|no|awsl|haha|yeah|cp|v5|666|emm|omg|smile|grin|chuckle|facepalm|smirk|sob|lol|thumbsup"
)
EMOTICON = (
    r"\[[A-Za-z_]{0,5}\p{Han}{1,7}(?:[A-Za-z]{1,5}|[A-Z_]\p{Han}{1,5})?\]"
    rf"|\[(?:tv_)?(?i:{_LATIN_NAMES})R?\]"
    rf"|(?:[:;=]['\-^]?[)(\]\[DPpOo/\\|*$Ssv]|(?<!\d):3|</?3|\^[_.\-]?\^|-[_.]+-|>[_.]<|T[_.]T)(?!{LETTER})"
)

HAN = r"\p{Han}+"
WORD = rf"(?![\p{{M}}]){LETTER}+(?:['’]{LETTER}+)*"
