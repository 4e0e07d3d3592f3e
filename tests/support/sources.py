"""Small, made-up files in the formats that `bench data import` reads."""

import json

from socialbench import import_corpus, read_corpus
from support.files import write_files


def imported(style, files, **options):
    import_corpus(write_files("in", files), "out", format=style, **options)
    return read_corpus("out")


def rows(corpus, table, *columns):
    return list(corpus.tables[table][list(columns)].itertuples(index=False, name=None))


def author(*texts):
    documents = "".join(f"<document><![CDATA[{text}]]></document>" for text in texts)
    return f'<author lang="es"><documents>{documents}</documents></author>'


NOON = "Mon Mar 25 12:00:00 +0000 2024"


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def archive_file(name, wrapper, *entries):
    return f"window.YTD.{name}.part0 = " + json.dumps([{wrapper: entry} for entry in entries], indent=1)


SOURCES = {
    "twitter": {
        "v1.jsonl": json_lines(
            {
                "id_str": "1",
                "text": "RT @b: x",
                "created_at": NOON,
                "user": {"id": 7, "screen_name": "a"},
                "retweeted_status": {"full_text": "x #y"},
                "geo": {"coordinates": [1, 2]},
            },
            {"delete": {"status": {"id_str": "9"}}},
        ),
        "v2.jsonl": json_lines(
            {
                "data": [{"id": "2", "text": "好", "author_id": "8", "edit_history_tweet_ids": ["2"]}],
                "includes": {"users": [{"id": "8", "username": "b"}]},
            }
        ),
        "v2.csv": 'id,author_id,text,geo.coordinates.coordinates\n3,8,a\\nb,"[1.5, 2]"\n',
        "data/account.js": archive_file("account", "account", {"accountId": "6", "username": "c"}),
        "data/tweets.js": archive_file(
            "tweets", "tweet", {"id_str": "4", "full_text": "a…", "created_at": NOON}
        ),
        "data/note-tweet.js": archive_file(
            "note_tweet", "noteTweet", {"createdAt": "2024-03-25T12:00:00Z", "core": {"text": "ab"}}
        ),
        "users.csv": "username,gender\na,female\nb,male\n",
    },
    "pan": {
        "training/truth.txt": "007:::female:::peru\nb:::MALE:::spain\n",
        "training/007.xml": author("os espero &lt;3 ?a&copy=2", "¿qué?"),
        "training/b.xml": author("hola @x"),
        "test/truth.txt": "c;female;peru\n",
        "test/c.xml": author("adiós"),
        "test/d.xml": author("nadie"),
    },
    "weibo": {
        "users.csv": "用户id,昵称,性别,所在地\n1,甲,f,四川 成都\n",
        "甲/1.csv": "id,bid,正文,位置,日期,工具,点赞数,评论数,转发数,话题,@用户,是否原创\n"
        "11\t,,#茶#好,,2023-06-02,,3,0,0,茶,,False,2,乙,12,,早\n",
        "乙/2.json": '{"user": {"id": "2", "nickname": "乙"}, "weibo": [{"id": "N3aB10cDe", "content": "早", '
        '"publish_time": "2023-06-02 14:30", "up_num": 1}]}',
        "茶/茶.csv": "id,user_id,用户昵称,微博正文,发布时间,retweet_id,ip\n"
        "13,3,丙,对,2023-06-02 15:00,11,广东\n",
        "output/all.jsonl": '{"follower_id": "1", "fan_info": {"_id": "4", "nick_name": "丁"}}\n'
        '{"_id": "14", "mblogid": "", "content": "雪", "geo": {"coordinates": [26.9, 100.2]}, '
        '"url": "/4/a"}\n',
    },
    "smp2016": {
        "train/train_labels.txt": "1||m||1990||四川 None\n2||f||None||海外 美国\n",
        "train/train_info.txt": "1||小明||http://a/b||c\n2||None||None\n",
        "train/train_links.txt": "1 2 9 1\n1 2\n",
        "train/train_status.txt": '1,0,2,iPhone,2015-11-10 09:13:35,"好, 很好,,\n2,1,0,web,5分钟前,早\n',
        "valid/valid_nolabel.txt": "3\n",
    },
    "tagrec": {
        "s.txt": '"0";"5";"828441691";"A,b";""\n"1";"6";"828441699";"c";""\n',
        "s_train.txt": '"0";"5";"828441691";"A,b";""\n',
        "s_test.txt": '"1";"6";"828441699";"c";""\n',
    },
    "mind": {
        "news.tsv": "N1\tsports\tgolf\tA title\t\t\t[]\t[]\nN2\tnews\tus\tOther\t\t\t[]\t[]\n",
        "behaviors.tsv": "1\tU1\t11/9/2019 6:42:51 PM\tN1\tN1-0 N2-1\n",
    },
}
