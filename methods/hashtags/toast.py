from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from socialbench.arrays import Floats, Ints
from socialbench.papers import Paper
from socialbench.problems.posts import Posts

from ..parts.encoders.sound import BANDS
from ..parts.neural.layers import Attention, Bag
from ..parts.tagging.matching import Matcher
from ..parts.tagging.reading import Read, VideoSettings
from ..parts.tagging.sentiment import MOODS, SentimentSettings, frame_moods, text_moods
from ..parts.tagging.sequences import Frames, Sounds, Standard, Summary
from ..parts.tagging.tag_graphs import TagWords
from ..parts.tagging.tagger import Tagged, Tagger, TaggerSettings

_MATCH_WIDTH = 32


class ToastSettings(SentimentSettings, VideoSettings, TaggerSettings):
    pass


class Mood(nn.Module):
    """Some columns of the posts' facts, as a bag of one."""

    def __init__(self, train: Read, columns: slice, width: int, dropout: float) -> None:
        super().__init__()
        self._columns, facts = columns, train.facts[:, columns]
        self.standard = Standard(torch.tensor(facts[~np.isnan(facts[:, 0])]), width, dropout, each_alone=True)

    def forward(self, posts: Read) -> Bag:
        facts = posts.facts[:, self._columns]
        vectors = self.standard(torch.tensor(np.nan_to_num(facts)))
        present = torch.from_numpy(~np.isnan(facts[:, :1]) & self.standard.is_trained).to(vectors.device)
        return Bag(vectors[:, None], present)


class Network(Matcher):
    def __init__(self, tagged: Tagged, settings: ToastSettings) -> None:
        super().__init__(tagged)
        width, posts, dropout = settings.hidden, tagged.posts, settings.dropout
        self.content = nn.ModuleList(
            [
                Summary(tagged.words(), settings.dimensions, width, both_ways=True),
                Summary(Frames(posts, width, dropout), width, width, both_ways=True),
                Summary(Sounds(posts, width, dropout, slice(BANDS)), width, width, both_ways=True),
            ]
        )
        self.sentiment = nn.ModuleList(
            [
                Mood(posts, slice(len(MOODS), None), width, dropout),
                Mood(posts, slice(len(MOODS)), width, dropout),
                Sounds(posts, width, dropout, slice(BANDS, None)),
            ]
        )
        self.weigh, self.dropout = Attention(width), nn.Dropout(dropout)
        self.tag_words, self.of_tags = (
            TagWords(tagged.problem, settings),
            nn.Linear(settings.dimensions, width),
        )
        self.from_video, self.from_tag = nn.Linear(width, _MATCH_WIDTH), nn.Linear(width, _MATCH_WIDTH)
        self.judge = nn.Linear(_MATCH_WIDTH, 1)

    def shared(self, hidden: Ints | None) -> tuple[Tensor, Any]:
        return self.of_tags(self.tag_words()), None

    def encode(self, posts: Read, rows: Ints | None, shared: Any) -> Tensor:
        parts = [layer(posts) for layer in self.content] + [layer(posts).mean() for layer in self.sentiment]
        vectors = torch.stack(parts, dim=1)
        encoded: Tensor = self.dropout(self.weigh(Bag(vectors, vectors.ne(0).any(dim=2))))
        return encoded

    def match(self, posts: Tensor, tags: Tensor) -> Tensor:
        joined = (self.from_video(posts)[:, None] + self.from_tag(tags)).relu()
        scores: Tensor = self.judge(joined)[..., 0] + posts @ tags.T
        return scores


class Toast(Tagger[Network]):
    """Frames, sound and text each give a content vector, by a BiLSTM under attention, and a sentiment vector.
    Self-attention weighs the six, and a network matches the result with the mean vector of the tag's words.

    The paper's extractors can't be had. For SentiBank there is CLIP's fit of moods to a frame, for CoreNLP a
    DistilBERT tuned on SST-2, for SoundNet mel bands, and for Librosa's features loudness, zero crossings,
    centroid and flux. The six are summed and not joined, the product of video and tag is added to the score,
    and the loss is a sampled softmax.
    """

    settings: ToastSettings
    input_kinds = ("text", "images", "videos")
    papers = (
        Paper(
            "Sentiment Enhanced Multi-Modal Hashtag Recommendation for Micro-Videos",
            year=2020,
            journal="IEEE Access",
        ),
    )

    def build(self, tagged: Tagged) -> Network:
        return Network(tagged, self.settings)

    def describe(self, posts: Posts) -> Floats:
        return np.column_stack(
            [frame_moods(posts, self.read, self.settings), text_moods(posts, self.settings)]
        )
