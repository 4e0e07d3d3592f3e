"""Chinese-CLIP in the hub's format, through transformers."""

from pathlib import Path

import torch

from .backends import ImageBackend, TextBackend, hub_tokeniser
from .bert import load_whole
from .chinese_clip import LONGEST_TEXT

LIBRARIES = ("transformers",)
MODEL_TYPE = "chinese_clip"


def load_text(folder: Path, device: torch.device, dtype: torch.dtype) -> TextBackend:
    from transformers import BertTokenizer

    model = load_whole(folder).to(device, dtype)
    longest = min(LONGEST_TEXT, model.config.text_config.max_position_embeddings)
    return TextBackend(
        # The published folders have a vocabulary, and do not name its tokeniser.
        hub_tokeniser(BertTokenizer.from_pretrained(folder), longest),
        lambda tokens: model.get_text_features(input_ids=tokens).pooler_output,
    )


def load_image(folder: Path, device: torch.device, dtype: torch.dtype) -> ImageBackend:
    from transformers import ChineseCLIPImageProcessor

    model = load_whole(folder).to(device, dtype)
    processor = ChineseCLIPImageProcessor.from_pretrained(folder)
    return ImageBackend(
        lambda image: processor(image, return_tensors="pt")["pixel_values"][0],
        lambda pixels: model.get_image_features(pixel_values=pixels).pooler_output,
    )
