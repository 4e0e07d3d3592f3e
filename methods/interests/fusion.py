from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Ints, Sparse, count_pairs, shuffled
from socialbench.problems.interests import InterestMethod, InterestProblem
from socialbench.problems.posts import Posts
from socialbench.progress import track
from socialbench.settings import Search

from ..parts.clusters import ClusterSettings, Vocabulary, by_silhouette, telling_words, word_weights
from ..parts.encoders.defaults import SENTENCES
from ..parts.encoders.frozen import TextEncoder
from ..parts.fusion.post_groups import DIMENSIONS, describe, group
from ..parts.fusion.vectors import principal_axes
from ..parts.neural.devices import computing
from ..parts.post_encoder import PostEncoderSettings

# Finding neighbours costs the square of this.
_MOST_POSTS = 40_000
_ROUNDS = 15
_PSEUDO_COUNT = 0.1
_SHRINKAGE = 0.5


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
    left out of its likelihood, or it would never move. It learns from at most 40,000 posts, drawn at random.
    """

    settings: FusionSettings

    def fit(self, problem: InterestProblem) -> None:
        settings = self.settings
        order = shuffled(len(problem.train), self.seed)
        # Posts without text are all alike, and would make a cluster.
        posts = problem.train.take(np.sort(order[problem.train.text[order] != ""][:_MOST_POSTS]))
        self._vocabulary, self._known = Vocabulary(posts.text, settings.min_posts), dict[str, Floats]()
        self._authors = int(posts.user.max()) + 1
        self._encoder = TextEncoder(*settings.encoder_for(posts.text, SENTENCES))
        self._reduce = principal_axes(self._sentences(posts), DIMENSIONS)
        meanings, (words, authors) = self._reduce(self._sentences(posts)), self._counts(posts)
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
            _Mixture(settings).fit(
                meanings, [words, authors], np.eye(clusters)[group(described, clusters, start)]
            )
            for start in track(starts, "Clustering")
        )
        self._mixture = max(mixtures, key=lambda mixture: mixture.likelihood)
        self._word_weights = word_weights(words, self._mixture.labels, clusters)

    def score(self, queries: Posts) -> Floats:
        has_text, (words, authors) = queries.text != "", self._counts(queries)
        meanings = self._reduce(self._sentences(queries)) * has_text[:, None]
        logarithms = self._mixture.logarithms(meanings, [words, authors])
        logarithms[~has_text & (authors @ self._has_written == 0)] = 0
        return np.asarray(softmax(logarithms, axis=1))

    def top_words(self, count: int) -> list[list[str]]:
        return telling_words(self._word_weights, self._vocabulary.words, count)

    def _sentences(self, posts: Posts) -> Floats:
        # Training posts are scored too, and their encoding must count once.
        if new := [text for text in dict.fromkeys(posts.text) if text not in self._known]:
            with computing(self.settings, self.seed):
                self._known.update(zip(new, normalize(self._encoder.encode(new)), strict=True))
        return np.stack([self._known[text] for text in posts.text])

    def _counts(self, posts: Posts) -> list[Sparse]:
        """Posts by words, and by authors."""
        author = np.where(posts.user < self._authors, posts.user, -1)
        written = count_pairs(np.arange(len(posts)), author, (len(posts), self._authors))
        return [self._vocabulary.counts(posts.text).sign().astype(float), written]


class _Mixture:
    likelihood: float
    labels: Ints

    def __init__(self, settings: FusionSettings) -> None:
        self._meaning_weight, self._weights = (
            settings.meaning_weight,
            (settings.word_weight, settings.author_weight),
        )

    def fit(self, meanings: Floats, counts: list[Sparse], shares: Floats) -> Self:
        scatter = meanings.T @ meanings
        for _ in range(_ROUNDS):
            sizes = shares.sum(axis=0) + 1e-3
            centres = shares.T @ meanings / sizes[:, None]
            shape = (scatter - (centres.T * sizes) @ centres) / len(shares)
            shape += np.eye(len(shape)) * (_SHRINKAGE * shape.diagonal().mean() + 1e-6)
            self._directions = self._meaning_weight * np.linalg.solve(shape, centres.T)
            self._offsets = np.log(sizes) - (centres * self._directions.T).sum(axis=1) / 2
            self._uses = [own.T @ shares for own in counts]
            logarithms = self.logarithms(meanings, counts, shares)
            shares = softmax(logarithms, axis=1)
        # What every cluster shares is no matter to a post, but differs between starts.
        common = len(shares) * np.linalg.slogdet(shape)[1] + np.trace(np.linalg.solve(shape, scatter))
        self.likelihood = float(logsumexp(logarithms, axis=1).sum() - self._meaning_weight * common / 2)
        self.labels = shares.argmax(axis=1)
        return self

    def logarithms(self, meanings: Floats, counts: list[Sparse], own_shares: Floats | None = None) -> Floats:
        """Posts by clusters. `own_shares` is what these very posts have added to the clusters' counts."""
        found: Floats = meanings @ self._directions + self._offsets
        for weight, own, uses in zip(self._weights, counts, self._uses, strict=True):
            others = uses[own.indices]
            if own_shares is not None:
                others = (others - np.repeat(own_shares, np.diff(own.indptr), axis=0)).clip(0)
            totals = uses.sum(axis=0) + _PSEUDO_COUNT * len(uses)
            # A word or author that no other post has says nothing, and would favour the smallest cluster.
            is_shared = others.sum(axis=1) > 0.5
            by_post = csr_array((is_shared * 1.0, np.arange(own.nnz), own.indptr), (own.shape[0], own.nnz))
            found += weight * (by_post @ np.log((others + _PSEUDO_COUNT) / totals))
        return found
