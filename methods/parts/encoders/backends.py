"""A loaded text or image model, in the one form that each library's module gives it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from PIL.Image import Image
from torch import Tensor, nn

from . import bert_layer
from .int8 import Int8Linear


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


def convert(model: Any, device: torch.device, dtype: torch.dtype) -> Any:
    """Move a text model. In int8, the linear layers are quantised, and the rest is in float32."""
    if dtype != torch.int8:
        return model.to(device, dtype)
    _quantise(model.to(device, torch.float32))
    return model


def _quantise(module: nn.Module) -> None:
    # Only the call is replaced, since some models look at their layers' weights.
    if type(module) is nn.Linear:
        vars(module)["forward"] = Int8Linear(module.weight, module.bias)
    elif bert_layer.is_plain(module):
        vars(module)["forward"] = bert_layer.Int8Layer(module)
    else:
        for child in module.children():
            _quantise(child)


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
