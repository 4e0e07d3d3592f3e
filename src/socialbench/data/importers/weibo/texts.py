"""A post's text, from the pieces in which the tools hold it."""

import re

from socialbench.text.hashtags import find_hashtags, normalise_tag

_REPOST = re.compile(
    r"(?:转发理由[:：])?(?P<text>.*?)(?:\n原始用户[:：](?P<original_author>[^\n]*))?\n转发内容[:：](?P<original_text>.*)",
    re.DOTALL,
)
# The links that follow a post on weibo.cn, and the counts that follow a quoted one.
_CONTROLS = re.compile(r"(?:显示地图|\[组图共\d+张\]|(?<!\S)原图|(?:赞|原文转发|原文评论)\[\d+\])\Z")
_LONGEST_CONTROL = 20


def split_content(content: object) -> dict[str, object]:
    """weiboSpider's cell as the user's own words and, in a repost, the original's author and words."""
    if not isinstance(content, str):
        return {"text": content}
    repost = _REPOST.match(content) if "\n转发内容" in content else None
    parts = repost.groupdict("") if repost else {"text": content}
    return {name: _without_controls(part) for name, part in parts.items()}


def _without_controls(text: str) -> str:
    text = text.strip()
    while control := _CONTROLS.search(text, max(len(text) - _LONGEST_CONTROL, 0)):
        text = text[: control.start()].rstrip()
    return text


def without_place(text: str, place: str) -> str:
    """The mobile sites show a check-in's name after the text."""
    words = text.removesuffix(place)
    return words.rstrip() if not words or words[-1].isspace() else text


def with_topics_apart(text: str, topics: str) -> str:
    """In "#NBA#Lakers" only the list of topics shows that the second mark closes a tag."""
    for topic in filter(None, topics.split(",")):
        head, tag, tail = text.partition(f"#{topic}#")
        if tail[:1].isalnum() and find_hashtags(tag + tail[0]) != (normalise_tag(topic),):
            text = f"{head}{tag} {tail}"
    return text


def as_repost(comment: str, author: str, original: str) -> str:
    """As Weibo writes a chain of reposts. A deleted post has no author, and a notice for its text."""
    if not author:
        return f"{comment} {original}"
    ends_in_link = "://" in comment.rpartition(" ")[2]
    return f"{comment}{' ' * ends_in_link}//@{author}:{original}"
