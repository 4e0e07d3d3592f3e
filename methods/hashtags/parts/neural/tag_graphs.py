"""Tags as words, and graphs among them."""

import re
from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array, vstack
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from torch import Tensor, nn

from socialbench.core.arrays import Floats, Ragged, Sparse, divide
from socialbench.problems.hashtags import HashtagProblem

from ....parts.kernels.top_k import keep_top_k
from ....parts.lists import ragged
from ....parts.neural.groups import Groups
from ....parts.neural.word_table import WordTable, WordTableSettings, pretrained_vectors
from ....parts.terms import document_frequency, post_words

TAGS_A_BATCH = 512
_SHORTEST_WORD, _LONGEST_SPLIT = 3, 64
_GAIN = 10.0  # Most tags are rare, and get few steps to learn in.


class TagWords(nn.Module):
    """Each tag as the mean of its words' vectors."""

    def __init__(self, problem: HashtagProblem, settings: WordTableSettings) -> None:
        super().__init__()
        frequency = document_frequency(post_words, problem.train.text)
        words = {word for word in frequency if frequency[word] > 1}
        known = words | set(problem.tags)
        self.of_tag = [
            [
                part
                for word in post_words(re.sub(r"[_\-]", " ", tag)) or [tag]
                for part in ([word] if word in words else segmented(word, known))
            ]
            for tag in problem.tags
        ]
        number = {word: place for place, word in enumerate(sorted(set(chain.from_iterable(self.of_tag))))}
        self._lists = ragged([[number[word] for word in tag] for tag in self.of_tag])
        self._words = np.arange(len(number))
        pretrained = pretrained_vectors(list(number), problem.train.text, settings)
        self.table = WordTable(pretrained, self._words, settings.dimensions, _GAIN)

    def forward(self) -> Tensor:
        vectors = self.table(self._words)
        return Groups(self._lists, vectors.device).mean(vectors)


def segmented(compound: str, known: set[str]) -> list[str]:
    """Splits a compound such as seabird into the fewest other known words; or else leaves it whole."""
    best: dict[int, list[str]] = {0: []}
    for stop in range(_SHORTEST_WORD, len(compound) + 1) if len(compound) <= _LONGEST_SPLIT else ():
        pieces = ((start, compound[start:stop]) for start in best if stop - start >= _SHORTEST_WORD)
        if ways := [[*best[start], piece] for start, piece in pieces if piece in known and piece != compound]:
            best[stop] = min(ways, key=len)
    return best.get(len(compound)) or [compound]


def nearest_tags(vectors: Floats, count: int, least: float) -> Sparse:
    """Tags by tags: one for each tag's `count` most similar others, if their cosine is at least `least`."""
    unit, parts = normalize(vectors.astype(float)), []
    for rows in gen_batches(len(unit), TAGS_A_BATCH):
        cosines = (unit[rows] @ unit.T).round(6)
        cosines[np.arange(rows.stop - rows.start), np.arange(rows.start, rows.stop)] = 0
        parts.append(keep_top_k(cosines * (cosines >= least), count).sign())
    return csr_array(vstack(parts))


def normalised_adjacency(links: Sparse) -> Sparse:
    """Divided by the root of the degree at both ends, as in a GCN."""
    scale = diags_array(divide(1, np.sqrt(links.sum(axis=1)), 0.0))
    return csr_array(scale @ links @ scale)


class Propagation:
    """Multiplies a table of vectors by a fixed sparse matrix."""

    def __init__(self, links: Sparse) -> None:
        self._lists = Ragged.from_csr(links)
        self._weights = links.data.astype(np.float32)

    def __call__(self, table: Tensor) -> Tensor:
        return Groups(self._lists, table.device).sum(table, torch.from_numpy(self._weights).to(table.device))
