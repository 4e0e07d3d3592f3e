"""Items, topics and users as lists of numbers: the inputs that every click model gets."""

import numpy as np

from socialbench.arrays import Ints, Ragged, Texts
from socialbench.problems.topics import Knowledge, TopicProblem
from socialbench.text.tokens import tokenise

from ..lists import columns_of, joined, ragged

_MOST_WORDS = 64


class Content:
    """It has no click in it, so one serves a problem and its inner splits."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._numbers: dict[str, int] = {}
        self.titles, self.names = self._number(knowledge.titles), self._number(knowledge.names)
        self.topic_words = joined(self.names, self._number(knowledge.descriptions))
        self.words = list(self._numbers)
        self.item_topics, self.followed = columns_of(knowledge.item_topics), columns_of(knowledge.followed)
        self.texts: Texts = np.concatenate([knowledge.titles, knowledge.names])

    def trained_words(self, problem: TopicProblem) -> Ints:
        return np.union1d(self.titles.take(trained_items(problem)).values, self.topic_words.values)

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
