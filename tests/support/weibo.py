"""Made-up records in the layouts of four Weibo crawlers."""

import csv
import io
import json

MID, BID = "4907557190048560", "N3aB10cDe"
"""One post's two ids."""
TIME, SECONDS = "2023-06-02 14:30:00", 1685687400

_CRAWLER_HEADINGS = {
    "id": "id", "bid": "bid", "text": "正文", "article_url": "头条文章url", "pics": "原始图片url",
    "video_url": "视频url", "live_photo_url": "Live Photo视频url", "location": "位置", "created_at": "日期",
    "source": "工具", "attitudes_count": "点赞数", "comments_count": "评论数", "reposts_count": "转发数",
    "topics": "话题", "at_users": "@用户", "full_created_at": "完整日期", "edited": "是否编辑过",
    "edit_count": "编辑次数",
}  # fmt: skip
_EDITS = ("edited", "edit_count")
CRAWLER_VERSIONS = {
    2019: ("bid", "article_url", "live_photo_url", "full_created_at", *_EDITS),
    2020: ("live_photo_url", "full_created_at", *_EDITS),
    2024: ("live_photo_url", *_EDITS),
    2025: _EDITS,
    2026: (),
}
"""The fields that each version of weibo-crawler lacks."""


def as_csv(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return "\ufeff" + text.getvalue()


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def timeline(user, *posts):
    return json.dumps({"user": user, "weibo": posts}, indent=4)


def crawler_post(post_id, text, **fields):
    usual = {"created_at": TIME[:10], "full_created_at": TIME, "attitudes_count": 7, "edited": False}
    return dict.fromkeys(_CRAWLER_HEADINGS, "") | usual | {"id": post_id, "text": text} | fields


def crawler_csv(*posts, header=2026, rows=2026):
    """The header and the rows may be of different versions."""

    def cells(post, lacking):
        return [
            f"{post[name]}\t" if name == "id" else post[name]
            for name in _CRAWLER_HEADINGS
            if name not in (*CRAWLER_VERSIONS[rows], *lacking)
        ]

    def row(post):
        if quoted := post.get("retweet"):
            return [*cells(post, ()), False, quoted["user_id"], quoted["screen_name"], *cells(quoted, _EDITS)]
        return [*cells(post, ()), True]

    names = [heading for name, heading in _CRAWLER_HEADINGS.items() if name not in CRAWLER_VERSIONS[header]]
    return as_csv(
        [*names, "是否原创", "源用户id", "源用户昵称", *(f"源微博{name}" for name in names)], *map(row, posts)
    )


def users_csv(*users):
    return as_csv(["用户id", "昵称", "性别", "生日", "所在地", "IP属地", "学习经历"], *users)


def spider_csv(*posts, reposts=True):
    """weiboSpider's, of pairs of a bid and a content."""
    more = ["被转发微博原始图片url", "是否为原创微博"] * reposts
    header = ["微博id", "微博正文", "原始图片url", *more, "发布位置", "发布时间", "发布工具", "点赞数"]
    rest = ["无", *["无", True] * reposts, "成都·春熙路", TIME[:16], "无", 3]
    return as_csv(header, *([*post, *rest] for post in posts))


def search_csv(*posts):
    usual = {
        "id": "", "bid": "", "user_id": "1", "用户昵称": "甲", "微博正文": "早", "话题": "", "点赞数": "0",
        "发布时间": TIME[:16], "retweet_id": "", "ip": "",
    }  # fmt: skip
    return as_csv(usual, *((usual | post).values() for post in posts))


def desktop_post(post_id, text, user="1", **fields):
    """WeiboSpider's, as in a timeline, where only the link names the author."""
    link = f"https://weibo.com/{user}/{BID}"
    return {
        "_id": post_id,
        "mblogid": BID,
        "created_at": TIME,
        "geo": None,
        "content": text,
        "url": link,
    } | fields


def labelled_crawl(users=40):
    """weibo-crawler's folder, in which a user's words give their gender away."""
    words = {"f": "登山", "m": "烘焙"}
    profiles = [
        [1000 + n, f"用户{n}", "fm"[n % 2], "1991-03-04 双鱼座", "浙江 杭州", ""] for n in range(users)
    ]
    return {"users.csv": users_csv(*profiles)} | {
        f"{name}/{user}.csv": crawler_csv(crawler_post(f"{user}1", f"{words[gender]} {user}"))
        for user, name, gender, *_ in profiles
    }
