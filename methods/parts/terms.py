"""Counting the words of posts, or their Chinese characters."""

from collections import Counter
from collections.abc import Callable
from itertools import chain

import numpy as np
import regex
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from socialbench.arrays import Sparse, Texts
from socialbench.errors import DoesNotFitError
from socialbench.text.tokens import content_words

from .lists import heaviest

_HAN = regex.compile(r"\p{Han}")


class Terms:
    """Those that at least `min_posts` of these texts have. There may be none."""

    def __init__(self, split: Callable[[str], list[str]], texts: Texts, min_posts: int) -> None:
        posts_with = Counter(chain.from_iterable(set(split(text)) for text in texts))
        self.words = sorted(word for word, posts in posts_with.items() if posts >= min_posts)
        self._counter = CountVectorizer(analyzer=split, vocabulary=self.words)
        self._rarity = np.log1p(len(texts) / np.array([posts_with[word] for word in self.words]))

    def counts(self, texts: Texts) -> Sparse:
        """Posts by terms."""
        return csr_array(self._counter.transform(texts) if self.words else (len(texts), 0))

    def most_telling(self, texts: Texts, count: int) -> Sparse:
        """Posts by terms: a one for each of a post's `count` heaviest by TF-IDF."""
        return heaviest(csr_array(self.counts(texts) * self._rarity), count)[0].counts(len(self.words))


class Vocabulary(Terms):
    """Words, stop words aside."""

    def __init__(self, texts: Texts, min_posts: int) -> None:
        super().__init__(content_words, texts, min_posts)
        if not self.words:
            raise DoesNotFitError(f"no word, stop words aside, is in min_posts={min_posts} training posts.")


def characters(text: str) -> list[str]:
    """A rare Chinese word, such as a name, often shares a character with the common words of its topic."""
    return _HAN.findall("".join(content_words(text)))
