"""The settings that choose a pretrained encoder, and where it runs."""

from typing import TypeAlias

import torch
from pydantic import Field

from socialbench.core.arrays import Texts

from ..neural.devices import DeviceSettings, Precision, choose_device, choose_precision
from .defaults import CLIP_IMAGE, Choice, language

EncoderArgs: TypeAlias = tuple[str, torch.device, torch.dtype]
"""The arguments of a `TextEncoder` or an `ImageEncoder`."""


class EncoderSettings(DeviceSettings):
    precision: Precision = "auto"
    """The floating-point type of the frozen encoders. auto is bfloat16 where the hardware has it."""

    def encoder_args(self, name: str) -> EncoderArgs:
        device = choose_device(self.device)
        return name, device, choose_precision(self.precision, device)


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
