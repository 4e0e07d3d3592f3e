"""Items, topics and users as lists of numbers: the inputs that every click model gets."""

from collections.abc import Callable

import numpy as np

from socialbench.arrays import Ints, Ragged, Texts
from socialbench.problems.topics import Knowledge, TopicProblem
from socialbench.text.tokens import tokenise

from ..lists import columns_of, joined, ragged
from ..neural.word_table import WordTable, WordTableSettings, pretrained_vectors

_MOST_WORDS = 64


class Content:
    """It has no click in it, so one serves a problem and its inner splits."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._numbers: dict[str, int] = {}
        self.titles, names, descriptions = map(
            self._number, (knowledge.titles, knowledge.names, knowledge.descriptions)
        )
        self.words = list(self._numbers)
        # A topic without a name gets a word of its own, or all such topics would read alike.
        nameless = np.diff(names.offsets) == 0
        self.width = len(self.words) + int(nameless.sum())
        self.names = joined(
            names, Ragged(np.arange(len(self.words), self.width), np.append(0, nameless.cumsum()))
        )
        self.topic_words = joined(self.names, descriptions)
        self.item_topics, self.followed = columns_of(knowledge.item_topics), columns_of(knowledge.followed)

    def word_tables(self, settings: WordTableSettings) -> Callable[[TopicProblem], WordTable]:
        """What makes a new table for a problem."""
        vectors = pretrained_vectors(
            self.words, np.append(self.knowledge.titles, self.knowledge.names), settings
        )
        vectors = np.pad(vectors, ((0, self.width - len(vectors)), (0, 0)))

        def table(problem: TopicProblem) -> WordTable:
            trained = np.union1d(self.titles.take(trained_items(problem)).values, self.topic_words.values)
            return WordTable(vectors, trained, settings.dimensions)

        return table

    def _number(self, texts: Texts) -> Ragged:
        numbers = self._numbers
        return ragged(
            [
                [numbers.setdefault(word, len(numbers)) for word in tokenise(text)[:_MOST_WORDS]]
                for text in texts
            ]
        )


def trained_items(problem: TopicProblem) -> Ints:
    return np.union1d(problem.train.item, problem.train.histories.values)
