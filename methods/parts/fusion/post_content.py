"""What a post says and shows, as vectors. Of tags, only names are used, so inner splits share them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Sparse, Texts, count_pairs
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import normalise

from ..encoders.clips import frame_reader, read_clips
from ..encoders.frozen import ImageEncoder
from ..encoders.images import View, inspect
from ..lists import ragged
from ..neural.devices import computing
from ..post_encoder import Sentences
from ..post_vectors import post_words
from .encoders import FusionEncoders
from .vectors import exact, rarity_weighted

_FRAMES = 3
_PIECE = 4
_CELL_DEGREES = (0.1, 1, 10)
_HAN = regex.compile(r"\p{Han}")
_NOT_SPELT = regex.compile(r"[\W_]+")


class Remembered:
    """Vectors by key. Those of the training posts are computed once."""

    def __init__(self, compute: Callable[[list[str]], Any], keys: Texts) -> None:
        self._compute, self._row = compute, {key: row for row, key in enumerate(dict.fromkeys(keys))}
        self.table = compute(list(self._row))

    def __call__(self, keys: Texts) -> Any:
        rows = np.array([self._row.get(key, -1) for key in keys])
        if (rows >= 0).all():
            return self.table[rows]
        parts = [self.table[rows[rows >= 0]], self._compute(keys[rows < 0].tolist())]
        joined = np.concatenate(parts) if isinstance(self.table, np.ndarray) else vstack(parts, "csr")
        return joined[np.argsort(np.argsort(rows < 0, kind="stable"))]


class Content:
    """Each of `views` turns posts into rows. Each of `names` does too, and has a row for each tag's name.

    `named` gives posts by tags: one where whole words in a row spell the tag.
    """

    def __init__(self, problem: HashtagProblem, settings: FusionEncoders) -> None:
        self._settings, self._read_media, train = settings, problem.read_media, problem.train
        self.views: dict[str, Callable[[Posts], Any]] = {}
        self.names: dict[str, tuple[Callable[[Posts], Any], Any]] = {}
        self.named: Callable[[Posts], Sparse] | None = None
        if any(map(post_words, train.text)):
            self._add_text(train.text, list(problem.tags))
        if ((train.image != "") | (train.video != "")).any():
            self._look_width = 1
            self._images = ImageEncoder(*settings.image_model())
            looks = Remembered(self._looks, _media_keys(train))
            if looks.table.any():
                self._add_dense("look", lambda posts: looks(_media_keys(posts)), looks.table)
        if not np.isnan(train.latitude).all():
            cells = np.unique(np.concatenate(_place_cells(train)))
            self.views["place"] = lambda posts: _in_cells(posts, cells)

    def _add_text(self, texts: Texts, tags: list[str]) -> None:
        for name, analyse in (("words", post_words), ("pieces", _word_pieces)):
            self.views[name] = _of_text(_tfidf(analyse, texts))
        spelling = CountVectorizer(analyzer=_run_together, binary=True, dtype=np.float32).fit([*tags, "tag"])
        self.names["spelling"] = (
            _of_text(Remembered(lambda some: csr_array(spelling.transform(some)), texts)),
            normalize(rarity_weighted(csr_array(spelling.transform(tags))), "l1"),
        )
        self.named = _of_text(Remembered(name_finder(tags), texts))
        sentences = Sentences(self._settings, texts)

        def meanings(some: Texts) -> Floats:
            return np.where((some != "")[:, None], sentences(some), 0)

        self._add_dense("meaning", _of_text(meanings), meanings(texts))
        self.names["meaning"] = (lambda posts: exact(meanings(posts.text)), exact(sentences(tags)))

    def _add_dense(self, name: str, vectors: Callable[[Posts], Floats], known: Floats) -> None:
        mean = known[known.any(axis=1)].mean(axis=0)

        def centred(posts: Posts) -> Floats:
            own = vectors(posts)
            return exact((own - mean) * own.any(axis=1, keepdims=True))

        self.views[name] = centred

    def _looks(self, keys: list[str]) -> Floats:
        """The mean over a post's image and a few frames of its video."""
        images, videos = zip(*(key.split(" ") for key in keys), strict=True)
        stills, filmed = (sorted(set(own) - {""}) for own in (images, videos))
        facts = inspect(stills, self._read_media) if stills else []
        frames = {key: [View(key)] for key, own in zip(stills, facts, strict=True) if own.width}
        if filmed:
            frames |= {
                key: clip.frames for key, clip in read_clips(filmed, self._read_media, _FRAMES).items()
            }
        shown = [
            frames.get(image, []) + frames.get(video, []) for image, video in zip(images, videos, strict=True)
        ]
        row = {view: number for number, view in enumerate(dict.fromkeys(v for own in shown for v in own))}
        if not row:
            return np.zeros((len(keys), self._look_width), np.float32)
        with computing(self._settings, 0):
            vectors = normalize(self._images.encode(list(row), frame_reader(self._read_media, _FRAMES)))
        self._look_width = vectors.shape[1]
        return np.asarray(
            normalize(ragged([[row[v] for v in own] for own in shown]).counts(len(row)) @ vectors), np.float32
        )


def _of_text(vectors: Callable[[Texts], Any]) -> Callable[[Posts], Any]:
    return lambda posts: vectors(posts.text)


def _media_keys(posts: Posts) -> Texts:
    return np.asarray(posts.image + " " + posts.video)


def _tfidf(analyse: Callable[[str], list[str]], texts: Texts) -> Remembered:
    weighting = TfidfVectorizer(analyzer=analyse, sublinear_tf=True, dtype=np.float32).fit(texts)
    return Remembered(lambda some: csr_array(weighting.transform(some)), texts)


def _word_pieces(text: str) -> list[str]:
    return [piece for word in post_words(text) for piece in _pieces(f"<{word}>")]


def _spelt(text: str) -> list[str]:
    return [_NOT_SPELT.sub("", word) for word in post_words(normalise(text))]


def name_finder(tags: list[str]) -> Callable[[list[str]], Sparse]:
    """From texts to the tags that they name. Tags such as new_york and newyork are found together."""
    spellings, of_tag = np.unique(
        np.array(["".join(_spelt(tag)) for tag in tags], object), return_inverse=True
    )
    to_tags = count_pairs(of_tag, np.arange(len(tags)), (len(spellings), len(tags)))

    def begins_a_tag(letters: str) -> bool:
        place = bisect_left(spellings, letters)
        return place < len(spellings) and spellings[place].startswith(letters)

    def phrases(text: str) -> Iterator[str]:
        growing: list[str] = []
        for word in filter(None, _spelt(text)):
            growing = [own + word for own in (*growing, "") if begins_a_tag(own + word)]
            yield from growing

    counter = CountVectorizer(analyzer=phrases, vocabulary=spellings, binary=True)
    return lambda texts: csr_array(counter.transform(texts) @ to_tags)


def _run_together(text: str) -> tuple[str, ...]:
    """A tag such as worldcup has no spaces, so the text's are dropped too. Short words stay whole."""
    words = _spelt(text)
    return (*words, *_pieces.__wrapped__("".join(words)))


@lru_cache(maxsize=2**17)
def _pieces(word: str) -> tuple[str, ...]:
    """Runs of four letters, and each Chinese character."""
    runs = (word[start : start + _PIECE] for start in range(max(len(word) - _PIECE, 0) + 1))
    return (*runs, *_HAN.findall(word))


def _in_cells(posts: Posts, cells: Floats) -> Sparse:
    own = np.concatenate(_place_cells(posts))
    column = np.where(np.isin(own, cells), np.searchsorted(cells, own), -1)
    return csr_array(
        normalize(count_pairs(np.arange(len(own)) % len(posts), column, (len(posts), len(cells))))
    )


def _place_cells(posts: Posts) -> list[Floats]:
    """For each size of a grid on the globe, the number of each post's cell, or NaN."""
    return [
        (posts.latitude // degrees * 10_000 + posts.longitude // degrees) * len(_CELL_DEGREES) + size
        for size, degrees in enumerate(_CELL_DEGREES)
    ]
