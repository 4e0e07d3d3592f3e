"""What a task implements."""

from abc import ABC, abstractmethod
from typing import Any, Literal, get_type_hints

from pydantic import Field

from socialbench.corpus import Corpus
from socialbench.evaluation.experiment import Experiment
from socialbench.predicting.requests import Request
from socialbench.settings import Settings


class Protocol(Settings):
    """The options that every task has."""

    evaluate: Literal["test", "valid"] = "test"
    """Score on the test part, or on an inner split of the training part, leaving the test alone."""
    split_seed: int = Field(default=0, ge=0, lt=2**32)
    """Seed of the splits that are drawn at random. A method's seed never moves a split."""
    repeats: Literal["drop", "keep"] = "drop"
    """drop keeps copies, such as retweets or users crawled twice, on one side of the split, and scores no
    test row whose copy is in training. For clicks, it also leaves out what history may repeat of the log.
    keep does none of that, to match a published protocol."""


class Task(ABC):
    """Splits a corpus into problems and their truth. Annotate `protocol` with your own `Protocol` class."""

    protocol: Protocol

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol

    @classmethod
    def protocol_type(cls) -> type[Protocol]:
        declared: type[Protocol] = get_type_hints(cls)["protocol"]
        return declared

    @abstractmethod
    def prepare(self, corpus: Corpus) -> Experiment[Any]:
        """Raises `DoesNotFitError` if the corpus lacks the task's labels."""

    @abstractmethod
    def ask(self, corpus: Corpus) -> Request:
        """All labelled rows as the problem, and the others as its queries."""
