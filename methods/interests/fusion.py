from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from scipy.special import softmax

from socialbench.arrays import Floats, Sparse, count_pairs, shuffled
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.progress import track
from socialbench.settings import Search

from ..parts.clusters import ClusterSettings, Vocabulary, by_silhouette, telling_words, word_weights
from ..parts.fusion.mixture import Mixture
from ..parts.fusion.post_groups import DIMENSIONS, describe, group
from ..parts.fusion.vectors import principal_axes
from ..parts.lists import heaviest
from ..parts.post_encoder import PostEncoderSettings, Sentences

# Finding neighbours costs the square of this.
_MOST_POSTS = 40_000
# Likewise for pairs of words, in each post.
_MOST_WORDS = 40


class FusionSettings(PostEncoderSettings, ClusterSettings):
    starts: int = Field(default=4, ge=1)
    """The mixture keeps the likeliest of this many starts."""
    neighbours: Annotated[int, Search(5, 50, log=True)] = Field(default=15, ge=1)
    """How many similar posts each is drawn towards, before the first grouping."""
    meaning_weight: Annotated[float, Search(0.1, 1, log=True)] = Field(default=0.25, ge=0, le=100)
    """Of the sentence vector's log-likelihood. Its dimensions are not independent, so this is below one."""
    word_weight: Annotated[float, Search(0.1, 1, log=True)] = Field(default=0.5, ge=0, le=100)
    """Likewise, of the words'."""
    author_weight: Annotated[float, Search(0, 3)] = Field(default=1.5, ge=0, le=100)
    """Likewise, of the author's."""


class Fusion(InterestMethod):
    """Our own method: a mixture model in which a cluster has its own sentence vectors, words and authors.

    Posts are first described by their sentence vector and by their words' company, drawn towards their
    neighbours, cut into small pieces by K-means, and merged. Expectation maximisation then refines that, with
    Gaussians of one shape for the vectors, and naive Bayes for words and authors. A post's own counts are
    left out of its likelihood, or it would never move. It learns from at most 40,000 posts, drawn at random,
    and counts the 40 most telling words of each.
    """

    settings: FusionSettings

    def fit(self, problem: InterestProblem) -> None:
        settings = self.settings
        order = shuffled(len(problem.train), self.seed)
        # Posts without text are all alike, and would make a cluster.
        posts = problem.train.take(np.sort(order[problem.train.text[order] != ""][:_MOST_POSTS]))
        self._vocabulary = Vocabulary(posts.text, settings.min_posts)
        self._rarity = np.log1p(len(posts) / self._vocabulary.counts(posts.text).sign().sum(axis=0))
        self._authors = int(posts.user.max()) + 1
        self._sentences = Sentences(settings, posts.text)
        self._reduce = principal_axes(self._sentences(posts.text), DIMENSIONS)
        meanings, (words, authors) = self._reduce(self._sentences(posts.text)), self._counts(posts)
        self._has_written = authors.sum(axis=0)
        clusters = min(problem.clusters, len(posts))
        described = describe(meanings, words, clusters, settings.neighbours, self.seed)
        if problem.may_choose:
            clusters = by_silhouette(
                described,
                np.ones(len(posts), bool),
                clusters,
                lambda some, count: group(some, count, self.seed),
                self.seed,
            )
        starts = np.random.RandomState(self.seed).randint(2**31, size=settings.starts).tolist()
        mixtures = (
            Mixture(settings.meaning_weight, (settings.word_weight, settings.author_weight)).fit(
                meanings, [words, authors], np.eye(clusters)[group(described, clusters, start)]
            )
            for start in track(starts, "Clustering")
        )
        self._mixture = max(mixtures, key=lambda mixture: mixture.likelihood)
        self._word_weights = word_weights(words, self._mixture.labels, clusters)

    def score(self, queries: Posts) -> Floats:
        has_text, (words, authors) = queries.text != "", self._counts(queries)
        meanings = self._reduce(self._sentences(queries.text)) * has_text[:, None]
        logarithms = self._mixture.logarithms(meanings, [words, authors])
        logarithms[~has_text & (authors @ self._has_written == 0)] = 0
        return np.asarray(softmax(logarithms, axis=1))

    def top_words(self, count: int) -> list[list[str]]:
        return telling_words(self._word_weights, self._vocabulary.words, count)

    def _counts(self, posts: Posts) -> list[Sparse]:
        """Posts by words, and by authors."""
        author = np.where(posts.user < self._authors, posts.user, -1)
        written = count_pairs(np.arange(len(posts)), author, (len(posts), self._authors))
        words, _ = heaviest(csr_array(self._vocabulary.counts(posts.text) * self._rarity), _MOST_WORDS)
        return [words.counts(len(self._rarity)), written]
