"""The text encoder of the methods that read posts one by one, and not users."""

from collections.abc import Callable

import numpy as np
import torch
from pydantic import Field
from sklearn.preprocessing import normalize

from socialbench.arrays import Floats, Texts

from .encoders.defaults import SENTENCES, Choice, language
from .encoders.frozen import TextEncoder
from .neural.devices import choose_device, choose_precision, computing
from .neural.inputs import EncoderSettings


class PostEncoderSettings(EncoderSettings):
    text_encoder: str | None = Field(default=None, min_length=1)
    """A model's name on the Hugging Face hub, or its folder. The default depends on the posts' language."""

    def encoder_for(self, texts: Texts, default: Choice) -> tuple[str, torch.device, torch.dtype]:
        device = choose_device(self.device)
        name = self.text_encoder or default[language(texts.tolist())]
        return name, device, choose_precision(self.precision, device)


def sentence_vectors(texts: Texts) -> Callable[[Texts], Floats]:
    """From posts to unit vectors, by the default encoder for the language of `texts`."""
    settings = PostEncoderSettings()
    encoder = TextEncoder(*settings.encoder_for(texts, SENTENCES))

    def encode(posts: Texts) -> Floats:
        with computing(settings, 0):
            return np.asarray(normalize(encoder.encode(posts.tolist())))

    return encode
