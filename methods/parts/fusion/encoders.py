"""Which pretrained models a fusion reads text and images with."""

import torch
from pydantic import Field

from ..encoders.defaults import CLIP_IMAGE
from ..neural.devices import choose_device, choose_precision
from ..post_encoder import PostEncoderSettings


class FusionEncoders(PostEncoderSettings):
    image_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder. The default is CLIP."""

    def image_model(self) -> tuple[str, torch.device, torch.dtype]:
        device = choose_device(self.device)
        return self.image_encoder or CLIP_IMAGE["other"], device, choose_precision(self.precision, device)
