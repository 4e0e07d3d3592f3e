"""The settings that choose a pretrained encoder, and where it runs."""

from typing import TypeAlias

import torch
from pydantic import Field

from socialbench.core.arrays import Texts

from ..neural.devices import DeviceSettings, Precision, choose_device, choose_precision
from . import int8
from .defaults import CLIP_IMAGE, Choice, language

EncoderArgs: TypeAlias = tuple[str, torch.device, torch.dtype]
"""The arguments of a `TextEncoder` or an `ImageEncoder`."""


class EncoderSettings(DeviceSettings):
    precision: Precision = "auto"
    """The number type of the frozen encoders. auto is bfloat16 where the hardware has it. Elsewhere it is
    int8 for texts on a processor with AVX2, and otherwise float32.
    """

    def encoder_args(self, name: str) -> EncoderArgs:
        device = choose_device(self.device)
        dtype = choose_precision(self.precision, device)
        if (self.precision, device.type, dtype) == ("auto", "cpu", torch.float32) and int8.is_supported():
            dtype = torch.int8
        return name, device, dtype


class PostEncoderSettings(EncoderSettings):
    text_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder. The default depends on the posts' language."""

    def text_encoder_args(self, texts: Texts, default: Choice) -> EncoderArgs:
        return self.encoder_args(self.text_encoder or default[language(texts.tolist())])


class FusionEncoderSettings(PostEncoderSettings):
    image_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder. The default is CLIP."""

    def image_encoder_args(self) -> EncoderArgs:
        return self.encoder_args(self.image_encoder or CLIP_IMAGE["other"])
