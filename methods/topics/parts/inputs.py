"""Items, topics and users as lists of numbers: the inputs that every click model gets."""

from collections.abc import Callable

import numpy as np

from socialbench.core.arrays import Ints, Ragged, Texts
from socialbench.problems.topics import Knowledge, TopicProblem
from socialbench.text.tokens import tokenise

from ...parts.lists import ragged
from ...parts.neural.word_table import WordTable, WordTableSettings, pretrained_vectors
from .lists import joined

_MOST_WORDS = 64


class ClickInputs:
    """These hold no click, so a problem shares them with its inner splits."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._numbers: dict[str, int] = {}
        self.titles, names = self._number(knowledge.titles), self._number(knowledge.names)
        descriptions = self._number(knowledge.descriptions)
        self.words = list(self._numbers)
        # A topic without a name gets a word of its own, or all such topics would read alike.
        nameless = np.diff(names.offsets) == 0
        self.width = len(self.words) + int(nameless.sum())
        placeholders = Ragged(np.arange(len(self.words), self.width), np.append(0, nameless.cumsum()))
        self.names = joined(names, placeholders)
        self.topic_words = joined(self.names, descriptions)
        self.item_topics, self.followed = map(Ragged.from_csr, (knowledge.item_topics, knowledge.followed))

    def word_tables(self, settings: WordTableSettings) -> Callable[[TopicProblem], WordTable]:
        """A function that makes a new table for a problem."""
        texts = np.append(self.knowledge.titles, self.knowledge.names)
        vectors = pretrained_vectors(self.words, texts, settings)
        vectors = np.pad(vectors, ((0, self.width - len(vectors)), (0, 0)))

        def table(problem: TopicProblem) -> WordTable:
            trained = np.union1d(self.titles.take(trained_items(problem)).values, self.topic_words.values)
            return WordTable(vectors, trained, settings.dimensions)

        return table

    def _number(self, texts: Texts) -> Ragged:
        numbers, words = self._numbers, (tokenise(text)[:_MOST_WORDS] for text in texts)
        return ragged([[numbers.setdefault(word, len(numbers)) for word in text] for text in words])


def trained_items(problem: TopicProblem) -> Ints:
    return np.union1d(problem.train.item, problem.train.histories.values)
