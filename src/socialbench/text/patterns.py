"""The pieces of a post that stay whole, as patterns for the `regex` module."""

_MARK = "[#＃]"
# Chinese has no spaces, so a Han character ends a Latin word, and may stand right before a mark.
LETTER = r"[[\p{L}\p{M}\p{N}_]--[\p{Han}\uFE0E\uFE0F\u20E3]]"
_TAG_LETTER = r"[[\p{L}\p{M}\p{N}_\u200C]--[\uFE0E\uFE0F\u20E3]]"

# A link ends where a tag starts: at ",#tag", and at "#tag#", since a fragment has one mark.
LINK = (
    r"(?i:https?://|(?<![a-z0-9])www\.(?=[a-z0-9]))"
    r"(?:(?!,#|#\w{1,64}#)[[!-~]--[<>\x22]])*[A-Za-z0-9/=_\-]"
)
MENTION = rf"(?<![A-Za-z0-9_])@(?:{LETTER}+(?:\p{{Han}}{LETTER}*)*|\p{{Han}}[\w\-]*)"

# `#话题#`. Spaces and punctuation may stand inside only if it is Chinese, or "#a or C#" would be one tag.
# In "#美食，#旅行" and "#湖人 真好看！#加油" the second mark opens a tag, and does not close one.
_C_OR_F = rf"(?<!{LETTER})[CFcf]"
_NOT_AN_END = rf"\s|[,，、;；]|\s[^#＃]*(?:(?<!{LETTER})[CF]|[!！?？。.~～])"
_CLOSED_TAG = (
    rf"{_MARK}(?=[^#＃\n]{{0,63}}\p{{Han}})(?!\s)[^#＃\n]{{1,64}}(?<!{_NOT_AN_END}){_MARK}"
    rf"|{_MARK}{_TAG_LETTER}+{_MARK}(?!{LETTER})"
    rf"|{_MARK}{LETTER}+(?: {LETTER}+){{1,5}}(?<!{_C_OR_F}){_MARK}(?=\p{{Han}})"
)
# "2024#新年#好" has a closed tag, and "C#很好#编程#" and "C#和F#" don't start with one.
_CLOSED_AFTER_A_LETTER = (
    rf"(?<={LETTER})(?!(?<={_C_OR_F})(?:{_MARK}{_TAG_LETTER}++){{2}}{_MARK})"
    rf"{_MARK}{_TAG_LETTER}{{1,64}}(?<!{_C_OR_F}){_MARK}(?!(?<!\p{{Han}}.){LETTER})"
)
_OPEN_TAGS = rf"(?:{_MARK}(?!\d+(?!{_TAG_LETTER})){_TAG_LETTER}+)+"
# "#美食#旅行#摄影" has an odd number of marks, so it is three open tags and not one closed tag.
_ODD_RUN = rf"{_MARK}{_TAG_LETTER}++(?:(?:{_MARK}{_TAG_LETTER}++){{2}})++(?![^\s#＃]*{_MARK})"
# So are four or more short ones that stand apart, as in "#美食#旅行#摄影#日常".
_SHORT_RUN = rf"(?<!\S)(?:{_MARK}{_TAG_LETTER}{{2,6}}){{4,}}(?!\S)"
# An open tag does not follow a letter (C#) or an ampersand (&#39;).
HASHTAGS = (
    rf"(?:{_CLOSED_AFTER_A_LETTER}|(?<!{LETTER}|&)(?:{_ODD_RUN}|{_SHORT_RUN}|{_CLOSED_TAG}|{_OPEN_TAGS}))"
)

_PICTOGRAPH = r"\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}\U000E0020-\U000E007F]*"
EMOJI = rf"{_PICTOGRAPH}(?:\u200D{_PICTOGRAPH})*|\p{{Regional_Indicator}}{{2}}|[0-9#*]\uFE0F?\u20E3"

EMOTICON = (
    r"\[(?:\p{Han}{1,6}|doge|good|ok|[A-Za-z]{1,4}\p{Han}{1,4})\]"
    rf"|(?:[:;=]['\-^]?[)(\]\[DPpOo/\\|*$Ssv]|(?<!\d):3|</?3|\^[_.\-]?\^|-[_.]+-|>[_.]<|T[_.]T)(?!{LETTER})"
)

HAN = r"\p{Han}+"
WORD = rf"(?![\p{{M}}]){LETTER}+(?:['’]{LETTER}+)*"
