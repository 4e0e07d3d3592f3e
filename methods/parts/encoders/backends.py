"""A loaded text or image model, in the one form that each library's module gives it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image
from torch import Tensor


@dataclass(frozen=True)
class TextBackend:
    tokenise: Callable[[list[str]], list[list[int]]]
    """Token ids, without padding, and cut to what the model reads."""
    vectors: Callable[[Tensor], Tensor]
    """Encodes rows of tokens of one length, so that no work goes to padding."""


@dataclass(frozen=True)
class ImageBackend:
    transform: Callable[[Image], Tensor]
    vectors: Callable[[Tensor], Tensor]
    regions: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None
    """Images by regions, row after row, by features; and `vectors`, from the same pass."""


def hub_tokeniser(tokeniser: Any, longest: int, prompt: str = "") -> Callable[[list[str]], list[list[int]]]:
    """`TextBackend.tokenise` from a tokeniser of transformers."""
    if len(tokeniser) <= 2 * len(tokeniser.all_special_tokens):
        raise ValueError("its vocabulary is missing")
    # bert-base-chinese knows no capital letter, and yet does not put text in lower case.
    lower = tokeniser.tokenize("A") == [tokeniser.unk_token]

    def tokenise(texts: list[str]) -> list[list[int]]:
        texts = [prompt + (text.lower() if lower else text) for text in texts]
        tokens: list[list[int]] = tokeniser(texts, truncation=True, max_length=longest)["input_ids"]
        return tokens

    return tokenise
