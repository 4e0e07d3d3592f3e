"""What exports call our columns. These only shape advice: a column is never read on a guess."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping

from socialbench.data.corpus.schema import TABLES, name_key

_SYNONYMS = {
    "user_id": "用户id 用戶id 用户编号 博主id 作者id uid author_id user.id user.id_str author user username "
    "screen_name user.screen_name author.username 作者 用户 用戶 账号",
    "name": "昵称 暱稱 用户昵称 用户名 nickname display_name",
    "gender": "性别 性別 sex",
    "age": "年龄 年齡",
    "birth_year": "生日 出生日期 出生年份 出生年 birthday birthdate date_of_birth year_of_birth dob",
    "region": "所在地 地区 地區 省份 ip属地 location province",
    "post_id": "微博id 笔记id 帖子id tweet_id status_id note_id mid",
    "text": "正文 微博正文 内容 內容 微博内容 文本 full_text body content tweet tweet_text message caption",
    "time": "发布时间 發布時間 时间 時間 日期 created_at timestamp date datetime created_utc",
    "tags": "话题 話題 标签 標籤 hashtags tag_list entities.hashtags",
    "likes": "点赞数 點讚數 点赞 like_count liked_count favorite_count attitudes_count "
    "public_metrics.like_count",
    "image": "图片 圖片 images image_list",
    "category": "类别 類別 分类 分類",
}
_EDGE_ENDS = {
    "user_id": "follower follower_id fan fan_id 粉丝 粉丝id 关注者 关注者id source source_id src from "
    "from_id from_node from_node_id node1 id1 user1",
    "follows_id": "followee followee_id followed followed_id following following_id follows friend friend_id "
    "关注id 被关注者 被关注者id target target_id dst dest destination to to_id to_node to_node_id "
    "node2 id2 user2",
}
_KEYS, _EDGE_KEYS = (
    {column: [name_key(name) for name in names.split()] for column, names in table.items()}
    for table in (_SYNONYMS, _EDGE_ENDS)
)
_OBJECT = re.compile(r"(.*) \(an object with (.*)\)")


def object_heading(key: str, inner: Collection[str]) -> str:
    """How to list an unused column that holds objects, so that the advice can name a key inside it."""
    useful = [name for name in inner if likely_columns([f"{key}.{name}"], _SYNONYMS)]
    return f"{key} (an object with {', '.join(useful or list(inner)[:3])})"


def edge_end(heading: str) -> str | None:
    """`user_id` or `follows_id`, for a usual name of an edge's end."""
    return next((column for column, keys in _EDGE_KEYS.items() if name_key(heading) in keys), None)


def likely_columns(headings: Iterable[object], wanted: Collection[str]) -> dict[str, str]:
    """The column for each of `headings` that probably is one of those `wanted`."""
    written: dict[str, str] = {}
    for heading in map(str, headings):
        nested = _OBJECT.fullmatch(heading)
        names = [f"{nested[1]}.{key}" for key in nested[2].split(", ")] if nested else [heading.strip()]
        written |= {name_key(name): name for name in names}
    keys = _KEYS
    # Elsewhere, `source` is the program that a post was sent from.
    if "follows_id" in wanted:
        keys = keys | {column: ends + keys.get(column, []) for column, ends in _EDGE_KEYS.items()}
    # Elsewhere, `id` is the row's own.
    if len(wanted) > 1 and TABLES["users"].columns.keys() >= set(wanted):
        keys = keys | {"user_id": [*keys["user_id"], "id"]}
    likely = {}
    for column in filter(wanted.__contains__, keys):
        if found := next((written[key] for key in keys[column] if key in written), None):
            likely[found] = column
    return likely


def column_options(headings: Iterable[object], wanted: Collection[str]) -> str:
    """The options that would read those of `headings` that probably are one of the `wanted` columns."""
    return as_options(likely_columns(headings, wanted))


def as_options(columns: Mapping[str, str]) -> str:
    pairs = (f"{heading}={column}" for heading, column in columns.items())
    # `quote` would also quote Chinese, which no shell needs.
    quoted = (pair if re.fullmatch(r"[\w.=]+", pair) else shlex.quote(pair) for pair in pairs)
    return " ".join(f"--column {pair}" for pair in quoted)
