"""CLIP, through open_clip. The folder's own configuration says whether the weights need QuickGELU."""

from pathlib import Path

import torch

from .backends import ImageBackend, TextBackend, convert

LIBRARIES = ("open-clip-torch",)
MARK = "open_clip_config.json"
# Its tokeniser is slow, and 77 tokens never reach this far.
_LONGEST_TEXT = 2000


def load_text(folder: Path, device: torch.device, dtype: torch.dtype) -> TextBackend:
    import open_clip

    from .clip_text import CausalText, is_plain

    name = f"local-dir:{folder}"
    model = open_clip.create_model(name, device=device, require_pretrained=True).eval()
    tokeniser = open_clip.get_tokenizer(name)
    if not is_plain(model):
        return TextBackend(lambda texts: tokeniser(texts).tolist(), convert(model, device, dtype).encode_text)

    def tokenise(texts: list[str]) -> list[list[int]]:
        padded = tokeniser([text[:_LONGEST_TEXT] for text in texts]).tolist()
        # The end mark has the highest number.
        return [row[: row.index(max(row)) + 1] for row in padded]

    return TextBackend(tokenise, CausalText(model, tokenise([""])[0][0], dtype))


def load_image(folder: Path, device: torch.device, dtype: torch.dtype) -> ImageBackend:
    import open_clip

    model, transform = open_clip.create_model_from_pretrained(f"local-dir:{folder}", device=device)
    return ImageBackend(transform, model.eval().to(dtype).encode_image)
