"""Posts' text, images and places as vectors. Of tags, only names are used, so inner splits share these."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import regex
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from socialbench.core.arrays import Floats, Sparse, Texts, count_pairs
from socialbench.problems.hashtags import HashtagProblem
from socialbench.problems.posts import Posts
from socialbench.text.tokens import normalise

from ...parts.encoders.frozen import ImageEncoder
from ...parts.encoders.settings import FusionEncoderSettings
from ...parts.lists import ragged
from ...parts.neural.devices import torch_context
from ...parts.post_encoder import SentenceEncoder
from ...parts.terms import Analyser, post_words
from ...parts.tfidf import tfidf, tfidf_vectoriser
from ...parts.trees import quantised
from ..parts.video.clips import frame_reader, read_clips, read_stills

_FRAMES = 3
_NGRAM = 4
_CELL_DEGREES = (0.1, 1, 10)
_HAN = regex.compile(r"\p{Han}")
_NOT_ALPHANUMERIC = regex.compile(r"[\W_]+")


class CachedVectors:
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


class PostViews:
    """Each of `encoders` turns posts into vectors. Each of `names` does too, and has a vector for each tag's
    name. `named` gives posts by tags: one where consecutive words of the text spell the tag.
    """

    def __init__(self, problem: HashtagProblem, settings: FusionEncoderSettings) -> None:
        self._settings, self._read_media, train = settings, problem.read_media, problem.train
        self.encoders: dict[str, Callable[[Posts], Any]] = {}
        self.names: dict[str, tuple[Callable[[Posts], Any], Any]] = {}
        self.named: Callable[[Posts], Sparse] | None = None
        if any(map(post_words, train.text)):
            self._add_text(train.text, list(problem.tags))
        if ((train.image != "") | (train.video != "")).any():
            self._image_width = 1
            self._images = ImageEncoder(*settings.image_encoder_args())
            media = CachedVectors(self._embed_media, _media_keys(train))
            if media.table.any():
                self._add_dense("image", lambda posts: media(_media_keys(posts)), media.table)
        if not np.isnan(train.latitude).all():
            cells = np.unique(np.concatenate(_place_cells(train)))
            self.encoders["place"] = lambda posts: _in_cells(posts, cells)

    def _add_text(self, texts: Texts, tags: list[str]) -> None:
        for name, analyser in (("words", post_words), ("ngrams", _word_ngrams)):
            self.encoders[name] = _of_text(_tfidf(analyser, texts))
        spelling = CountVectorizer(analyzer=_run_together, binary=True, dtype=np.float32).fit([*tags, "tag"])
        self.names["spelling"] = (
            _of_text(CachedVectors(lambda batch: csr_array(spelling.transform(batch)), texts)),
            normalize(tfidf(csr_array(spelling.transform(tags))), "l1"),
        )
        self.named = _of_text(CachedVectors(name_finder(tags), texts))
        sentences = SentenceEncoder(self._settings, texts)

        def embeddings(batch: Texts) -> Floats:
            return np.where((batch != "")[:, None], sentences(batch), 0)

        self._add_dense("embedding", _of_text(embeddings), embeddings(texts))
        self.names["embedding"] = lambda posts: quantised(embeddings(posts.text)), quantised(sentences(tags))

    def _add_dense(self, name: str, vectors: Callable[[Posts], Floats], known: Floats) -> None:
        mean = known[known.any(axis=1)].mean(axis=0)

        def centred(posts: Posts) -> Floats:
            raw = vectors(posts)
            return quantised((raw - mean) * raw.any(axis=1, keepdims=True))

        self.encoders[name] = centred

    def _embed_media(self, keys: list[str]) -> Floats:
        """The mean over a post's image and a few frames of its video."""
        images, videos = zip(*(key.split(" ") for key in keys), strict=True)
        frames = {key: [view] for key, view in read_stills(images, self._read_media).items()}
        if files := sorted(set(videos) - {""}):
            clips = read_clips(files, self._read_media, _FRAMES)
            frames |= {key: clip.frames for key, clip in clips.items()}
        by_post = [frames.get(i, []) + frames.get(v, []) for i, v in zip(images, videos, strict=True)]
        row = {view: number for number, view in enumerate(dict.fromkeys(chain.from_iterable(by_post)))}
        if not row:
            return np.zeros((len(keys), self._image_width), np.float32)
        with torch_context(self._settings, 0):
            vectors = normalize(self._images.encode(list(row), frame_reader(self._read_media, _FRAMES)))
        self._image_width = vectors.shape[1]
        counts = ragged([[row[view] for view in views] for views in by_post]).counts(len(row))
        return np.asarray(normalize(counts @ vectors), np.float32)


def _of_text(vectors: Callable[[Texts], Any]) -> Callable[[Posts], Any]:
    return lambda posts: vectors(posts.text)


def _media_keys(posts: Posts) -> Texts:
    return np.asarray(posts.image + " " + posts.video)


def _tfidf(analyser: Analyser, texts: Texts) -> CachedVectors:
    vectoriser = tfidf_vectoriser(texts, analyser)
    return CachedVectors(lambda batch: csr_array(vectoriser.transform(batch)), texts)


def _word_ngrams(text: str) -> list[str]:
    return [ngram for word in post_words(text) for ngram in _ngrams(f"<{word}>")]


def _bare_words(text: str) -> list[str]:
    return [_NOT_ALPHANUMERIC.sub("", word) for word in post_words(normalise(text))]


def name_finder(tags: list[str]) -> Callable[[list[str]], Sparse]:
    """From texts to the tags that they name. Tags such as new_york and newyork are found together."""
    joined = np.array(["".join(_bare_words(tag)) for tag in tags], object)
    spellings, of_tag = np.unique(joined, return_inverse=True)
    to_tags = count_pairs(of_tag, np.arange(len(tags)), (len(spellings), len(tags)))

    def begins_a_tag(letters: str) -> bool:
        place = bisect_left(spellings, letters)
        return place < len(spellings) and spellings[place].startswith(letters)

    def phrases(text: str) -> Iterator[str]:
        growing: list[str] = []
        for word in filter(None, _bare_words(text)):
            growing = [prefix + word for prefix in (*growing, "") if begins_a_tag(prefix + word)]
            yield from growing

    counter = CountVectorizer(analyzer=phrases, vocabulary=spellings, binary=True)
    return lambda texts: csr_array(counter.transform(texts) @ to_tags)


def _run_together(text: str) -> tuple[str, ...]:
    """A tag such as worldcup has no spaces, so the text's are dropped too. Short words stay whole."""
    words = _bare_words(text)
    return (*words, *_ngrams.__wrapped__("".join(words)))


@lru_cache(maxsize=2**17)
def _ngrams(word: str) -> tuple[str, ...]:
    """Character 4-grams, and each Chinese character."""
    ngrams = (word[start : start + _NGRAM] for start in range(max(len(word) - _NGRAM, 0) + 1))
    return (*ngrams, *_HAN.findall(word))


def _in_cells(posts: Posts, cells: Floats) -> Sparse:
    cell = np.concatenate(_place_cells(posts))
    column = np.where(np.isin(cell, cells), np.searchsorted(cells, cell), -1)
    counts = count_pairs(np.arange(len(cell)) % len(posts), column, (len(posts), len(cells)))
    return csr_array(normalize(counts))


def _place_cells(posts: Posts) -> list[Floats]:
    """For each size of a grid on the globe, the number of each post's cell, or NaN."""
    return [
        (posts.latitude // degrees * 10_000 + posts.longitude // degrees) * len(_CELL_DEGREES) + size
        for size, degrees in enumerate(_CELL_DEGREES)
    ]
