import warnings
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from torch import Tensor

from socialbench.arrays import Floats, Ints, divide, shuffled
from socialbench.errors import DoesNotFitError
from socialbench.papers import Paper
from socialbench.problems.hashtags import HashtagMethod, HashtagProblem
from socialbench.problems.posts import Posts
from socialbench.settings import Search

from ..parts.neural.devices import computing
from ..parts.tag_counts import fallback
from ..parts.tagging.reading import Read, Reader, RegionSettings

_SAMPLED_IMAGES, _IMAGES_A_PASS, _REDUCED = 1000, 256, 128
_SHARPNESS = 10


class VladSettings(RegionSettings):
    centres: Annotated[int, Search(2, 100, log=True)] = Field(default=8, ge=1, le=1000)
    """The visual words of VLAD. The paper has 100."""
    look: Annotated[float, Search(0.3, 1)] = Field(default=0.8, ge=0, le=1)
    """The share of closeness that comes from the image, the paper's lambda. The rest is having one author."""
    neighbours: Annotated[int, Search(5, 100, log=True)] = Field(default=20, ge=1, le=1000)
    """The training posts that the walk goes among."""
    damping: Annotated[float, Search(0, 0.9)] = Field(default=0.2, ge=0, lt=1)
    """The chance that the walk goes on, and does not start again from the post."""


class Vlad:
    """For each visual word, the sum of the residuals of the regions that are nearest to it."""

    def __init__(self, sample: Tensor, centres: int, seed: int) -> None:
        regions = normalize(sample.flatten(0, 1).double().numpy())
        with warnings.catch_warnings():
            # A few images, or equal ones, leave some axes and words unused.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", RuntimeWarning)
            self._pca = PCA(min(_REDUCED, *regions.shape), svd_solver="covariance_eigh").fit(regions)
            self._words = KMeans(min(centres, len(regions)), n_init=1, random_state=seed).fit(
                self._pca.transform(regions)
            )

    def __call__(self, images: Tensor) -> Floats:
        regions = self._pca.transform(normalize(images.flatten(0, 1).double().numpy()))
        word, centres = self._words.predict(regions), self._words.cluster_centers_
        sums = np.zeros((len(images), *centres.shape))
        np.add.at(sums, (np.repeat(np.arange(len(images)), images.shape[1]), word), regions - centres[word])
        return np.asarray(normalize((np.sign(sums) * np.abs(sums) ** 0.5).reshape(len(images), -1)))


class VladWalk(HashtagMethod):
    """VLAD codes the image's convolutional features. Its neighbours are the training posts that are closest
    by that look and by group, and a walk among them, weighted by closeness, scores their tags.

    Departures: the group is the author, since a corpus has no groups. VLAD reads the backbone's last layer
    after PCA, where the paper has several. The survey gives no weights for the walk: ours are the exponential
    of closeness. A post with no image goes by its author, and then by popularity.
    """

    settings: VladSettings
    input_kinds = ("images", "users")
    papers = (
        Paper(
            "Personalized Tag Recommendation Based on Convolution Feature and Weighted Random Walk",
            ("Liu, Zheng", "Zhao, Tianlong", "Han, Huijian", "Zhang, Caiming"),
            2020,
            journal="International Journal of Computational Intelligence Systems",
            doi="10.2991/ijcis.d.200114.001",
        ),
    )

    def fit(self, problem: HashtagProblem) -> None:
        self._reader = Reader(problem, self.settings)
        train = self._read(problem.train)
        if not len(train.regions):
            raise DoesNotFitError("no training post has an image that can be read.")
        sample = train.regions[shuffled(len(train.regions), self.seed)[:_SAMPLED_IMAGES]]
        self._vlad = Vlad(sample, self.settings.centres, self.seed)
        self._looks, self._user = self._coded(train), train.user
        self._tags, self._fallback = problem.train_tags, fallback(problem)

    def score(self, queries: Posts) -> Floats:
        looks, scores = self._coded(self._read(queries)), np.tile(self._fallback, (len(queries), 1))
        for rows in gen_batches(len(queries), _IMAGES_A_PASS):
            for own, closeness in zip(
                scores[rows], self._closeness(looks[rows], queries.user[rows], slice(None)), strict=True
            ):
                if closeness.any():
                    near = np.argsort(-closeness, kind="stable")[: self.settings.neighbours]
                    own += self._walk(near, closeness[near]) @ self._tags[near]
        return scores

    def _walk(self, near: Ints, closeness: Floats) -> Floats:
        """Where it settles among the neighbours."""
        start, damping = np.exp(_SHARPNESS * closeness), self.settings.damping
        links = np.exp(_SHARPNESS * self._closeness(self._looks[near], self._user[near], near)) * (
            1 - np.eye(len(near))
        )
        step = divide(links, links.sum(axis=0), 0.0)
        return np.linalg.solve(np.eye(len(near)) - damping * step, (1 - damping) * start / start.sum())

    def _closeness(self, looks: Floats, user: Ints, among: Ints | slice) -> Floats:
        """Rounded, so that equal posts tie in every batch."""
        same_group = (user[:, None] == self._user[among]) & (user[:, None] >= 0)
        alike = np.maximum(looks @ self._looks[among].T, 0)
        return np.asarray((self.settings.look * alike + (1 - self.settings.look) * same_group).round(8))

    def _read(self, posts: Posts) -> Read:
        with computing(self.settings, self.seed):
            return self._reader(posts)

    def _coded(self, posts: Read) -> Floats:
        """Zeros for a post without an image."""
        if not len(posts.regions):
            return np.zeros((len(posts), self._looks.shape[1]))
        codes = [self._vlad(posts.regions[rows]) for rows in gen_batches(len(posts.regions), _IMAGES_A_PASS)]
        return np.concatenate([*codes, np.zeros_like(codes[0][:1])])[posts.image]
