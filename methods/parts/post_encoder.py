"""The text encoder of the methods that read posts one by one, and not users."""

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


class Sentences:
    """From texts to unit vectors. The default encoder is that for the language of `sample`."""

    def __init__(self, settings: PostEncoderSettings, sample: Texts) -> None:
        self._settings, self._known = settings, dict[str, Floats]()
        self._encoder = TextEncoder(*settings.encoder_for(sample, SENTENCES))

    def __call__(self, texts: Texts | list[str]) -> Floats:
        # Training posts are often asked for again, and their encoding must count once.
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            with computing(self._settings, 0):
                self._known.update(zip(new, normalize(self._encoder.encode(new)), strict=True))
        return np.stack([self._known[text] for text in texts])
