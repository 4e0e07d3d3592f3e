"""Which field of each tool's records holds which of our columns."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from socialbench.data.importers.weibo.crawler_rows import realign
from socialbench.data.importers.weibo.texts import split_content
from socialbench.data.io.headings import Headings

Record = dict[str, Any]
Fields = Mapping[str, str]
"""The field of each column. A dot leads into an object or a list, and `a|b` is the first that is filled."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Besides a corpus's own columns, a table may have these, which the import uses up.

    Posts: `bid`, the id in base 62; `place`, a check-in's name; `topics`, separated by commas; and of the
    post that a repost quotes, `original_id`, or `original_text` and `original_author`. Users: `ip_location`.
    """

    marks: Set[str]
    """The fields by which a record is known; of `a|b`, either. A user may have deleted the others."""
    tables: Mapping[str, Fields] = field(default_factory=dict)
    derive: Callable[[Record], Record] | None = None
    """Gives further fields, where the tool has packed several into one."""
    from_row: Callable[[list[str], list[str]], Record] | None = None
    """Takes a header and a row, where the one does not always describe the other."""
    is_comment: bool = False
    is_refreshed: bool = True
    """False if the tool keeps a row as it first wrote it, however often it crawls."""

    def names(self, *columns: str) -> set[str]:
        """The record's own fields that mark it, or may hold one of `columns`; by default, any column."""
        held = (fields.get(name, "") for fields in self.tables.values() for name in columns or fields)
        return {name.partition(".")[0] for some in (*self.marks, *held) for name in some.split("|")} - {""}


def _author_in_link(record: Record) -> Record:
    """The link is https://weibo.com/USER/BID."""
    return {"author": str(record.get("url")).removesuffix("/").rpartition("/")[0].rpartition("/")[2]}


def _without_query(record: Record) -> Record:
    """The author of a quoted post is cut from a link, whose query stays on."""
    return {"user_id": str(record.get("user_id") or "").partition("?")[0]}


def _profile(at: str) -> Fields:
    names = {"user_id": "_id", "name": "nick_name", "gender": "gender", "region": "location"}
    return {column: at + name for column, name in names.items()}


CSV_PROFILE = Layout(
    {"用户id|user_id", "昵称|用户昵称|性别|生日|所在地"},
    {
        "users": {
            "user_id": "用户id|user_id", "name": "昵称|用户昵称", "gender": "性别", "birth_year": "生日",
            "region": "所在地", "ip_location": "IP属地",
        }
    },
    is_refreshed=False,
)  # fmt: skip
"""weibo-crawler's users.csv."""

_WEIBO_CRAWLER = (
    Layout(
        {"正文"},
        {
            "posts": {
                "post_id": "id|微博id", "bid": "bid", "user_id": "用户id|user_id", "text": "正文",
                "time": "完整日期|日期|发布时间", "likes": "点赞数", "place": "位置", "topics": "话题",
                "original_text": "源微博正文", "original_author": "源用户昵称|源用户id",
            },
        },
        from_row=realign,
    ),
    # It names its writers, and has no id of theirs.
    Layout({"weibo_id", "user_screen_name", "text"}, is_comment=True),
    Layout(
        {"id", "text", "attitudes_count|bid|screen_name"},
        {
            "posts": {
                "post_id": "id", "bid": "bid", "user_id": "user_id", "text": "text",
                "time": "full_created_at|created_at", "likes": "attitudes_count", "place": "location",
                "topics": "topics", "original_text": "retweet.text",
                "original_author": "retweet.screen_name|retweet.user_id",
            }
        },
    ),
    Layout(
        {"id", "screen_name", "gender"},
        {
            "users": {
                "user_id": "id", "name": "screen_name", "gender": "gender", "birth_year": "birthday",
                "region": "location", "ip_location": "ip_location",
            }
        },
    ),
)  # fmt: skip

# A name is unique on Weibo, so it can stand in for a column of ids that was deleted.
_SEARCHED = "user_id|用户id|用户昵称"
_WEIBO_SEARCH = (
    Layout(
        {"微博正文", "user_id|用户昵称"},
        {
            "posts": {
                "post_id": "id", "bid": "bid", "user_id": _SEARCHED, "text": "微博正文",
                "time": "发布时间|日期", "likes": "点赞数", "topics": "话题", "original_id": "retweet_id",
            },
            "users": {"user_id": _SEARCHED, "name": "用户昵称", "ip_location": "ip"},
        },
        _without_query,
    ),
)  # fmt: skip

# dataabc's weiboSpider, which reads weibo.cn.
_SPLIT_CONTENT = {name: name for name in ("text", "original_text", "original_author")}
_MOBILE_SPIDER = (
    Layout(
        {"微博正文"},
        {
            "posts": {
                "bid": "微博id|id|bid", "user_id": "用户id|user_id", "time": "发布时间|日期",
                "likes": "点赞数", "place": "发布位置", "topics": "话题", "original_id": "retweet_id",
                **_SPLIT_CONTENT,
            },
        },
        lambda record: split_content(record.get("微博正文")),
    ),
    Layout(
        {"content", "publish_time|up_num"},
        {
            "posts": {
                "bid": "id", "user_id": "user_id", "time": "publish_time", "likes": "up_num",
                "place": "publish_place", **_SPLIT_CONTENT,
            }
        },
        lambda record: split_content(record["content"]),
    ),
    Layout(
        {"id", "nickname"},
        {
            "users": {
                "user_id": "id", "name": "nickname", "gender": "gender", "birth_year": "birthday",
                "region": "location",
            }
        },
    ),
)  # fmt: skip

# nghuyong's WeiboSpider, which reads weibo.com. Its "follower" is the one who is followed.
_POSTER = "user._id|author|user_id"
_DESKTOP_SPIDER = (
    Layout(
        {"_id", "content", "mblogid|user|user_id|url"},
        {
            "posts": {
                "post_id": "_id", "bid": "mblogid", "user_id": _POSTER, "text": "content",
                "time": "created_at", "likes": "attitudes_count", "latitude": "geo.coordinates.0",
                "longitude": "geo.coordinates.1", "original_id": "retweet_id",
            },
            "users": {**_profile("user."), "user_id": _POSTER, "ip_location": "ip_location"},
        },
        _author_in_link,
    ),
    Layout(
        {"_id", "comment_user", "content"},
        {
            "posts": {
                "post_id": "_id", "user_id": "comment_user._id", "text": "content", "time": "created_at",
                "likes": "like_counts",
            },
            "users": {**_profile("comment_user."), "ip_location": "ip_location"},
        },
        is_comment=True,
    ),
    Layout(
        {"follower_id", "fan_info"},
        {"follows": {"user_id": "fan_info._id", "follows_id": "follower_id"}, "users": _profile("fan_info.")},
    ),
    Layout(
        {"fan_id", "follower_info"},
        {
            "follows": {"user_id": "fan_id", "follows_id": "follower_info._id"},
            "users": _profile("follower_info."),
        },
    ),
    Layout(
        {"_id", "nick_name|gender"},
        {"users": {**_profile(""), "birth_year": "birthday", "ip_location": "ip_location"}},
    ),
)  # fmt: skip

# The first that fits is taken. weiboSpider and weibo-search head their text alike, but not their id.
_LAYOUTS = (
    *_WEIBO_CRAWLER,
    replace(_MOBILE_SPIDER[0], marks={"微博正文", "微博id"}),
    *_WEIBO_SEARCH,
    *_MOBILE_SPIDER,
    *_DESKTOP_SPIDER,
    CSV_PROFILE,
)
_README_NAMES = {
    "微博内容": "微博正文", "微博bid": "bid", "微博发布时间": "发布时间", "微博发布位置": "发布位置",
    "原始微博id": "retweet_id",
}  # fmt: skip
"""What the tools' manuals call some of their columns."""
# WeiboSpider writes no CSV, and its `_id` would match a heading as `id` does.
_NAMES = sorted({name for layout in _LAYOUTS if layout not in _DESKTOP_SPIDER for name in layout.names()})
HEADINGS = Headings(dict.fromkeys(_NAMES, "id"), _README_NAMES)


@lru_cache(256)
def layout_of(fields: frozenset[str]) -> Layout | None:
    for layout in _LAYOUTS:
        if all(not fields.isdisjoint(mark.split("|")) for mark in layout.marks):
            return layout
    return None


def layout_in_timeline(entry: Record, is_profile: bool = False) -> Layout | None:
    """Its place says what an entry is, so it needs fewer marks."""
    implied = {"id", "screen_name", "gender"} if is_profile else {"id", "attitudes_count", "publish_time"}
    return layout_of(frozenset(entry)) or layout_of(frozenset({*entry, *implied}))
