from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, hstack
from scipy.special import softmax

from socialbench.arrays import Floats, Ints, Sparse, count_pairs, shuffled
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.progress import track
from socialbench.settings import Search
from socialbench.text.tokens import content_words

from ..parts.clusters import ClusterSettings, telling_words, word_weights
from ..parts.fusion.mixture import Mixture
from ..parts.fusion.post_groups import DIMENSIONS, agreed, describe, group
from ..parts.fusion.vectors import principal_axes
from ..parts.post_encoder import PostEncoderSettings, Sentences
from ..parts.silhouette import by_silhouette, sample_rows
from ..parts.terms import Terms, Vocabulary, characters

# Finding neighbours costs the square of this.
_MOST_POSTS = 40_000
# Likewise for pairs of words, in each post.
_MOST_WORDS = 40
_FEW_ROUNDS, _ROUNDS = 6, 15


class FusionSettings(PostEncoderSettings, ClusterSettings):
    starts: int = Field(default=8, ge=1)
    """How many short runs of the mixture vote on where the long one starts."""
    neighbours: Annotated[int, Search(5, 50, log=True)] = Field(default=15, ge=1)
    """How many similar posts each is drawn towards, before the first grouping."""
    meaning_weight: Annotated[float, Search(0.1, 1, log=True)] = Field(default=0.25, ge=0, le=100)
    """Of the sentence vector's log-likelihood. Its dimensions are not independent, so this is below one."""
    word_weight: Annotated[float, Search(0.1, 1, log=True)] = Field(default=0.5, ge=0, le=100)
    """Likewise, of the words'."""
    character_weight: Annotated[float, Search(0, 0.5)] = Field(default=0.15, ge=0, le=100)
    """Likewise, of the Chinese characters'."""
    author_weight: Annotated[float, Search(0, 3)] = Field(default=1.5, ge=0, le=100)
    """Likewise, of the author's."""


class Fusion(InterestMethod):
    """Our own method: a mixture model in which a cluster has its own sentence vectors, words and authors.

    Posts are first described by their sentence vector and by their words' company, drawn towards their
    neighbours, cut into small pieces by K-means, and merged. Expectation maximisation then refines that, with
    Gaussians of one shape for the vectors, and naive Bayes for words, Chinese characters and authors. A
    post's own counts are left out of its likelihood, or it would never move. After several short runs, it
    starts again from the groups that they agree on, and from the likeliest run, and keeps the likelier
    result. It learns from at most 40,000 posts, drawn at random, and counts the 40 most telling words of
    each. A post without words, stop words aside, goes by its author.
    """

    settings: FusionSettings
    input_kinds = ("text", "users")

    def fit(self, problem: InterestProblem) -> None:
        settings = self.settings
        order = shuffled(len(problem.train), self.seed)
        # Posts without words, such as bare links, are all alike, and would make a cluster.
        worded = islice((row for row in order if content_words(problem.train.text[row])), _MOST_POSTS)
        posts = problem.train.take(np.sort(np.fromiter(worded, np.int64)))
        self._words = Vocabulary(posts.text, settings.min_posts)
        self._characters = Terms(characters, posts.text, settings.min_posts)
        self._authors = int(posts.user.max()) + 1
        self._sentences = Sentences(settings, posts.text)
        self._reduce = principal_axes(self._sentences(posts.text), DIMENSIONS)
        meanings, counts = self._reduce(self._sentences(posts.text)), self._counts(posts)
        words, spelt, authors = counts
        self._has_written = authors.sum(axis=0)
        # Smoothing makes any few neighbours look like a cluster, which silhouette would reward.
        room = max(len(posts) // settings.neighbours, 2) if problem.may_choose else len(posts)
        clusters = min(problem.clusters, len(posts), room)
        described = describe(
            meanings, csr_array(hstack([words, spelt])), clusters, settings.neighbours, self.seed
        )
        if problem.may_choose:
            sample = described[sample_rows(np.ones(len(posts), bool), self.seed)]
            clusters = by_silhouette(sample, clusters, lambda count: group(sample, count, self.seed))
        self._mixture = self._likeliest(meanings, counts, described, clusters)
        self._word_weights = word_weights(words, self._mixture.labels, clusters)

    def _likeliest(self, meanings: Floats, counts: list[Sparse], described: Floats, clusters: int) -> Mixture:
        settings = self.settings
        weights = settings.word_weight, settings.character_weight, settings.author_weight

        def refined(labels: Ints, rounds: int) -> Mixture:
            return Mixture(settings.meaning_weight, weights).fit(
                meanings, counts, np.eye(clusters)[labels], rounds
            )

        seeds = np.random.RandomState(self.seed).randint(2**31, size=settings.starts).tolist()
        runs = [refined(group(described, clusters, seed), _FEW_ROUNDS) for seed in track(seeds, "Clustering")]
        best = max(runs, key=lambda run: run.likelihood)
        starts = best.labels, agreed([run.labels for run in runs], clusters, self.seed)
        return max((refined(labels, _ROUNDS) for labels in starts), key=lambda run: run.likelihood)

    def score(self, queries: Posts) -> Floats:
        has_words = np.array([bool(content_words(text)) for text in queries.text])
        counts = self._counts(queries)
        meanings = self._reduce(self._sentences(queries.text)) * has_words[:, None]
        logarithms = self._mixture.logarithms(meanings, counts)
        logarithms[~has_words & (counts[-1] @ self._has_written == 0)] = 0
        return np.asarray(softmax(logarithms, axis=1))

    def top_words(self, count: int) -> list[list[str]]:
        return telling_words(self._word_weights, self._words.words, count)

    def _counts(self, posts: Posts) -> list[Sparse]:
        """Posts by words, by characters, and by authors."""
        author = np.where(posts.user < self._authors, posts.user, -1)
        written = count_pairs(np.arange(len(posts)), author, (len(posts), self._authors))
        return [
            *(own.most_telling(posts.text, _MOST_WORDS) for own in (self._words, self._characters)),
            written,
        ]
