from pathlib import Path

import numpy as np
import pandas as pd

from socialbench import Corpus, registry
from socialbench.evaluation.trainer import Trainer

ROOT = Path(__file__).parent.parent
TASK_OF_FAMILY = {
    "attributes": "gender",
    "interests": "interests",
    "hashtags": "hashtag",
    "topics": "topic-rec",
}
AWKWARD_IDS = [
    "007",
    "7",
    "NA",
    "null",
    "nan",
    "1823034723867713701",
    "1823034723867713702",
    "1e5",
    "#9",
    "小明",
]


def prepare(task, corpus, **protocol):
    task_type = registry.load_task(registry.find_task(task))
    return task_type(task_type.protocol_type()(**protocol)).prepare(corpus)


def trainer_for(entry, seed=0, **settings):
    method = registry.load_method(entry)
    return Trainer(entry.name, lambda: method(method.settings_type()(**settings), seed))


def entry_named(task, name):
    return registry.find_method(registry.find_task(task), name)


def with_tables(corpus, **tables):
    return Corpus(media=corpus.media, **corpus.tables | tables)


def predictions_of(record):
    return pd.read_parquet(record.predictions)


def small_tables():
    """Forty users, of whom the ten with awkward ids are the test, with three posts each."""
    random = np.random.RandomState(0)
    ids = AWKWARD_IDS + [f"u{number}" for number in range(30)]
    users = pd.DataFrame(
        {"user_id": ids, "gender": ["female", "male"] * 20, "split": ["test"] * 10 + ["train"] * 30}
    )
    words = {"female": ["貓", "tea", "café", "[捂脸]", "day"], "male": ["狗", "walk", "mañana", "🙂", "day"]}
    openings = ['"well ', "#weekend ", "so, and; 'tis "]
    posts = [
        (user, opening + " ".join(random.choice(words[gender], 3)))
        for user, gender in zip(users.user_id, users.gender, strict=True)
        for opening in openings
    ]
    return {"users": users, "posts": pd.DataFrame(posts, columns=["user_id", "text"])}


def save_folder(folder, tables, suffix="csv", **options):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.to_csv(folder / f"{name}.{suffix}", index=False, **options)
    return folder


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")
