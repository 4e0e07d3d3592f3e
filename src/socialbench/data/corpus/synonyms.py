"""What exports call our columns. These only shape advice: a column is never read on a guess."""

import shlex
from collections.abc import Collection, Iterable

from socialbench.data.corpus.schema import name_key

_SYNONYMS = {
    "user_id": "用户id 用戶id 用户编号 博主id 作者id uid author_id author user username screen_name",
    "follows_id": "关注id 被关注者id followee followee_id friend_id target",
    "name": "昵称 暱稱 用户昵称 用户名 nickname display_name",
    "gender": "性别 性別 sex",
    "age": "年龄 年齡",
    "birth_year": "生日 出生日期 出生年份 birthday birthdate date_of_birth",
    "region": "所在地 地区 地區 省份 ip属地 location province",
    "post_id": "微博id 笔记id 帖子id tweet_id status_id note_id mid",
    "text": "正文 微博正文 内容 內容 微博内容 文本 full_text body content tweet message caption",
    "time": "发布时间 發布時間 时间 時間 日期 created_at timestamp date datetime created_utc",
    "tags": "话题 話題 标签 標籤 hashtags tag_list",
    "likes": "点赞数 點讚數 点赞 like_count liked_count favorite_count attitudes_count",
    "image": "图片 圖片 images image_list",
    "category": "类别 類別 分类 分類",
}


def column_options(headings: Iterable[object], wanted: Collection[str]) -> str:
    """The options that would read those of `headings` that probably are one of the `wanted` columns."""
    written = {name_key(str(heading)): str(heading).strip() for heading in headings}
    options = []
    for column in filter(wanted.__contains__, _SYNONYMS):
        found = (written[key] for key in map(name_key, _SYNONYMS[column].split()) if key in written)
        if heading := next(found, None):
            option = f"{heading}={column}"
            options.append(f"--column {option if heading.isidentifier() else shlex.quote(option)}")
    return " ".join(options)
