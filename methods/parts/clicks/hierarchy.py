"""HKN's knowledge representation network: a vector for each topic, from the paths that lead to it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from socialbench.arrays import Ints, Ragged

from ..lists import columns_of, ragged
from ..neural.groups import Groups, distinct
from ..neural.word_table import WordTable
from .content import Content
from .paths import root_paths


class Pooled(NamedTuple):
    vectors: Tensor
    """One for each list."""
    weights: Tensor
    """One for each member."""


class Pool(nn.Module):
    """The attention of the paper's equation 5: softmax(tanh(c·h + b)) weighs a list's members."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.context = nn.Linear(width, 1)

    def forward(self, lists: Ragged, table: Tensor) -> Pooled:
        groups = Groups(lists, table.device)
        weights = groups.softmax(groups.each(self.context(table)[:, 0].tanh()))
        return Pooled(groups.sum(table, weights), weights)


class Hierarchy(nn.Module):
    """With no `paths`, each topic is a root."""

    def __init__(self, content: Content, words: WordTable, states: int, paths: int) -> None:
        super().__init__()
        self._topic_words, self.words, self.width = content.topic_words, words, 2 * states
        parents = columns_of(content.knowledge.parents) if paths else ragged([()] * len(content.names))
        self.paths, self.steps = root_paths(parents, paths)
        self.over_words = Pool(words.width)
        self.gru = nn.GRU(words.width, states, batch_first=True, bidirectional=True)
        self.over_states, self.over_paths = Pool(self.width), Pool(self.width)

    def forward(self, topics: Ints) -> Pooled:
        """The weights are those of `self.paths.take(topics)`."""
        if not len(topics):
            nothing = self.words.start.new_zeros(0, self.width)
            return Pooled(nothing, nothing[:, 0])
        paths = self.paths.take(topics)
        nodes, (steps,) = distinct(self.steps.take(paths.values))
        words, (names,) = distinct(self._topic_words.take(nodes))
        states = self._along(steps, self.over_words(names, self.words(words)).vectors)
        of_paths = self.over_states(Ragged(np.arange(len(states)), steps.offsets), states).vectors
        found: Pooled = self.over_paths(Ragged(np.arange(len(of_paths)), paths.offsets), of_paths)
        return found

    def _along(self, steps: Ragged, nodes: Tensor) -> Tensor:
        """The BiGRU's state at each step of each path."""
        lengths = torch.from_numpy(np.diff(steps.offsets))
        filled = torch.arange(int(lengths.max())) < lengths[:, None]
        padded = torch.zeros(filled.shape, dtype=torch.int64).masked_scatter(
            filled, torch.from_numpy(steps.values)
        )
        inputs = nn.functional.embedding(padded.to(nodes.device), nodes)
        packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
        states = pad_packed_sequence(self.gru(packed)[0], batch_first=True)[0]
        return states[filled.to(nodes.device)]
