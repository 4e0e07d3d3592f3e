from typing import Annotated

from pydantic import Field

from socialbench.problems.attributes import AttributeProblem
from socialbench.settings import Search

from ..parts.citations import USER_REPRESENTATIONS
from ..parts.logistic import Features, LogisticSettings, RepresentationMethod
from ..parts.presence import joined, presence_blocks


class OneHotSettings(LogisticSettings):
    words: Annotated[int, Search(1000, 100_000, log=True)] = Field(default=10_000, ge=1)
    """How many words chi-square keeps."""


class OneHot(RepresentationMethod):
    """The presence of the best words by chi-square, and of emoticons, link hosts and the characters of the
    user's name, under logistic regression.

    Departures: the source does not say how it encodes a link or a name, so hosts and characters are our
    reading. Its reported figures stack one classifier for each kind of feature; this joins them in one.
    """

    settings: OneHotSettings
    citation = USER_REPRESENTATIONS

    def represent(self, problem: AttributeProblem) -> Features:
        return joined(presence_blocks(problem, self.settings.words))
