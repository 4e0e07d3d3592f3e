"""Splitting posts into terms, and counting them."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from socialbench.core.arrays import Sparse, Texts
from socialbench.errors import DoesNotFitError
from socialbench.text.tokens import content_words, tokenise

Analyser = Callable[[str], list[str]]


def post_words(text: str) -> list[str]:
    """The words without links, which are nearly all unique."""
    return [word for word in tokenise(text) if "://" not in word]


def document_frequency(analyser: Analyser, texts: Texts) -> Counter[str]:
    return Counter(chain.from_iterable(set(analyser(text)) for text in texts))


class Terms:
    """The terms that at least `min_posts` of the texts have. There may be none."""

    def __init__(self, analyser: Analyser, texts: Texts, min_posts: int) -> None:
        frequency = document_frequency(analyser, texts)
        self.words = sorted(word for word, posts in frequency.items() if posts >= min_posts)
        self._counter = CountVectorizer(analyzer=analyser, vocabulary=self.words)

    def counts(self, texts: Texts) -> Sparse:
        """Posts by terms."""
        return csr_array(self._counter.transform(texts) if self.words else (len(texts), 0))


class Vocabulary(Terms):
    """Words, stop words aside."""

    def __init__(self, texts: Texts, min_posts: int) -> None:
        super().__init__(content_words, texts, min_posts)
        if not self.words:
            raise DoesNotFitError(f"no word, stop words aside, is in min_posts={min_posts} training posts.")
