"""A simulated network in which every input carries some signal, and none gives an answer away."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd

from socialbench.core.arrays import Floats, Ints
from socialbench.data.corpus import Corpus
from socialbench.data.dataset import Dataset, DatasetCard, Files

from .demo_clips import clips_for

_USERS, _ITEMS, _POSTS, _IMPRESSIONS, _SHOWN = 600, 360, 6000, 3000, 5
_START, _SPAN = 1_704_067_200, 365 * 86_400
_GENDERS, _REGIONS = ("female", "male"), ("north", "south", "east", "west")
_COHORTS = ((1960, 1980), (1980, 1990), (1990, 2005))
_SECOND_PARENTS = {"hiking": "travel", "islands": "nature", "weather": "science"}
_IMAGE_SIDE = 32


def convert(_files: Files) -> Corpus:
    return _Simulation(seed=0).corpus()


def _hashtag(word: str) -> str:
    """A tag has one spelling everywhere: half are English, and half Chinese in Weibo's style."""
    english, chinese = word.split()
    return f" #{english}" if len(english) % 2 else f" #{chinese}#"


class _Simulation:
    """Users have attributes and tastes. Everything that they do is a noisy function of those."""

    def __init__(self, seed: int) -> None:
        # RandomState, because its stream is the same in every NumPy release.
        random = self.random = np.random.RandomState(seed)
        words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        self.interests = {key: entry["name"] for key, entry in words["interests"].items()}
        by_interest = [entry["topics"] for entry in words["interests"].values()]
        self.topics = [name for topics in by_interest for name in topics]
        self.interest_of = np.repeat(np.arange(len(by_interest)), [len(topics) for topics in by_interest])
        self.topic_words = [terms for topics in by_interest for terms in topics.values()]
        self.filler, self.manner = words["filler"], words["manner"]

        shares = ([0.45, 0.55], [0.25, 0.35, 0.4], [0.35, 0.3, 0.2, 0.15])
        self.attributes = np.column_stack([random.choice(len(p), _USERS, p=p) for p in shares])
        interest = self._preferences(len(by_interest), by_group=0.4, by_user=1.0)
        self.taste = interest[:, self.interest_of] * self._preferences(
            len(self.topics), by_group=0.0, by_user=0.8
        )
        self.style = self._preferences(len(self.manner), by_group=0.5, by_user=0.4)
        self.activity = np.exp(0.5 * random.randn(_USERS))
        self.item_topic = np.arange(_ITEMS) % len(self.topics)
        self.appeal = np.exp(0.7 * random.randn(_ITEMS))

    def corpus(self) -> Corpus:
        posts, images = self._posts()
        posts["video"], clips = clips_for(posts, self.colours, list(self.interests))
        followed = [
            (user, self.topics[topic]) for user in range(_USERS) for topic in self._draw(self.taste[user], 2)
        ]
        return Corpus(
            users=self._users(),
            posts=posts,
            follows=self._follows(),
            topics=self._hierarchy(),
            items=self._items(),
            user_topics=pd.DataFrame(followed, columns=["user_id", "topic_id"]),
            impressions=self._impressions(),
            media=images | clips,
        )

    def _preferences(self, options: int, by_group: float, by_user: float) -> Floats:
        """Users by options: weights that are partly those of the user's groups, and partly the user's own."""
        groups = sum(self.random.randn(group.max() + 1, options)[group] for group in self.attributes.T)
        return np.asarray(np.exp(by_group * groups + by_user * self.random.randn(_USERS, options)))

    def _draw(self, weights: Floats, count: int) -> Ints:
        """What `choice` draws, without its slow checks."""
        bounds = np.cumsum(weights / weights.sum())
        return np.searchsorted(bounds / bounds[-1], self.random.random_sample(count), "right")

    def _word(self, words: list[str], language: int) -> str:
        return words[self.random.randint(len(words))].split()[language]

    def _users(self) -> pd.DataFrame:
        letters = self._preferences(26, by_group=0.3, by_user=0.0)
        return pd.DataFrame(
            {
                "user_id": range(_USERS),
                "gender": [_GENDERS[gender] for gender in self.attributes[:, 0]],
                "birth_year": [self.random.randint(*_COHORTS[cohort]) for cohort in self.attributes[:, 1]],
                "region": [_REGIONS[region] for region in self.attributes[:, 2]],
                "name": ["".join(chr(ord("a") + letter) for letter in self._draw(row, 6)) for row in letters],
            }
        )

    def _follows(self) -> pd.DataFrame:
        edges = []
        for user, traits in enumerate(self.attributes):
            closeness = np.exp((self.attributes == traits) @ [0.9, 1.0, 1.1]) * self.activity
            edges += [(user, other) for other in np.unique(self._draw(closeness, 5)) if other != user]
        return pd.DataFrame(edges, columns=["user_id", "follows_id"])

    def _hierarchy(self) -> pd.DataFrame:
        interests = list(self.interests)
        rows = [("all", "all 全部", "", "")] + [
            (key, name, "all", "") for key, name in self.interests.items()
        ]
        for topic, interest, words in zip(self.topics, self.interest_of, self.topic_words, strict=True):
            parents = filter(None, [interests[interest], _SECOND_PARENTS.get(topic)])
            rows += [(topic, words[0], parent, " ".join(words[1:3])) for parent in parents]
        return pd.DataFrame(rows, columns=["topic_id", "name", "parent_id", "description"])

    def _items(self) -> pd.DataFrame:
        titles = [
            " ".join(
                self._word(words, item // len(self.topics) % 2)
                for words in [self.manner, *[self.topic_words[topic]] * 2]
            )
            for item, topic in enumerate(self.item_topic)
        ]
        topics = [self.topics[topic] for topic in self.item_topic]
        return pd.DataFrame({"item_id": range(_ITEMS), "title": titles, "topics": topics})

    def _posts(self) -> tuple[pd.DataFrame, dict[str, bytes]]:
        random = self.random
        item_tags = [
            [self.topic_words[topic][pick] for pick in random.permutation(6)[:2]] for topic in self.item_topic
        ]
        habits = [[self.manner[pick] for pick in random.permutation(30)[:2]] for _ in range(_USERS)]
        chinese_share, brightness = random.uniform(0.1, 0.9, _USERS), np.log(self._preferences(4, 0.5, 0.5))
        self.colours = colours = random.randint(60, 200, (len(self.interests), 3))
        times = np.sort(random.randint(_SPAN, size=_POSTS, dtype=np.int32)).astype(np.int64) + _START
        rows, images = [], {}
        for post, user in enumerate(self._draw(self.activity, _POSTS)):
            item = self._draw(self.taste[user, self.item_topic] * self.appeal, 1)[0]
            topic, language = self.item_topic[item], int(random.rand() < chinese_share[user])
            chances = ((item_tags[item], 0.6), (habits[user], 0.5), (self.topic_words[topic], 0.4))
            tags = [words[random.randint(len(words))] for words, chance in chances if random.rand() < chance]
            text = self._text(user, topic, language) + "".join(map(_hashtag, dict.fromkeys(tags)))
            image = f"images/{post}.ppm" if random.rand() < 0.4 else ""
            if image:
                images[image] = self._image(topic, colours[self.interest_of[topic]], brightness[user])
            likes = random.poisson(2 * self.appeal[item] * self.activity[user] * (1 + len(tags)))
            category = list(self.interests)[self.interest_of[topic]]
            rows.append((post, user, text, times[post], image, item, category, likes))
        columns = ["post_id", "user_id", "text", "time", "image", "item_id", "category", "likes"]
        return pd.DataFrame(rows, columns=columns), images

    def _text(self, user: int, topic: int, language: int) -> str:
        related = np.where(self.interest_of == self.interest_of[topic], 12.0, 1.0)
        related[topic] *= 2
        words = [self._word(self.topic_words[pick], language) for pick in self._draw(related, 6)]
        words += [self.manner[pick].split()[language] for pick in self._draw(self.style[user], 2)]
        words += [self._word(self.filler, language) for _ in range(2)]
        return ("" if language else " ").join(
            words[position] for position in self.random.permutation(len(words))
        )

    def _image(self, topic: int, colour: Ints, brightness: Floats) -> bytes:
        """The topic's stripes on the interest's colour, each quarter as bright as the user likes."""
        row, column = np.indices((_IMAGE_SIDE, _IMAGE_SIDE)) // (2 + 2 * (topic // 6))
        patterns = row, column, row + column, (row + column) // 2, (row - column) // 2, row * column
        stripes = 50 * (patterns[topic % 6] % 2) - 25
        half = _IMAGE_SIDE // 2
        light = np.kron((brightness + self.random.randn(4)).reshape(2, 2), np.ones((half, half)))
        noise = 30 * self.random.randn(3) + 15 * self.random.randn(_IMAGE_SIDE, _IMAGE_SIDE, 3)
        pixels = np.clip(colour + (18 * light + stripes)[..., None] + noise, 0, 255).astype(np.uint8)
        # PPM has the same bytes everywhere.
        return f"P6 {_IMAGE_SIDE} {_IMAGE_SIDE} 255\n".encode() + pixels.tobytes()

    def _impressions(self) -> pd.DataFrame:
        rows = []
        for impression, user in enumerate(self._draw(self.activity, _IMPRESSIONS)):
            shown = np.sort(self.random.permutation(_ITEMS)[:_SHOWN])
            choice = self._draw(self.taste[user, self.item_topic[shown]] * self.appeal[shown], 1)[0]
            time = _START + impression * _SPAN // _IMPRESSIONS
            rows += [(user, item, item == shown[choice], impression, time) for item in shown]
        return pd.DataFrame(rows, columns=["user_id", "item_id", "clicked", "impression_id", "time"])


DEMO = Dataset(
    DatasetCard(
        about="A simulated network of 600 users with Chinese and English posts, small images and clips, "
        "follows, timed hashtags on items, likes, a topic hierarchy and impressions. It is for trying "
        "commands and testing methods. Its scores are no evidence about people, nor about which method is "
        "better on real data.",
        credit="Generated by socialbench from a fixed seed.",
        terms="MIT, as socialbench is.",
        labels="Drawn at random, as are the words and tastes that go with them.",
        split="Each task's own rule applies.",
    ),
    None,
    convert,
)
