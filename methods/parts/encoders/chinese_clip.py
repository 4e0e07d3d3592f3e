"""Chinese-CLIP from cn_clip's checkpoints. Each keeps its published name, which tells its architecture."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch

from socialbench.cache.pretrained import CN_CLIP_CHECKPOINT

from .backends import ImageBackend, TextBackend

LIBRARIES = ("cn-clip",)
# cn_clip's own default of 52 would cut a Weibo post of 140 characters short.
LONGEST_TEXT = 160
_BASE, _LARGE = "RoBERTa-wwm-ext-base-chinese", "RoBERTa-wwm-ext-large-chinese"
_ARCHITECTURES = {
    "clip_cn_vit-b-16.pt": ("ViT-B-16", _BASE, 224),
    "clip_cn_vit-l-14.pt": ("ViT-L-14", _BASE, 224),
    "clip_cn_vit-l-14-336.pt": ("ViT-L-14-336", _BASE, 336),
    "clip_cn_vit-h-14.pt": ("ViT-H-14", _LARGE, 224),
    "clip_cn_rn50.pt": ("RN50", "RBT3-chinese", 224),
}


def load_text(folder: Path, device: torch.device, dtype: torch.dtype) -> TextBackend:
    from cn_clip.clip import tokenize

    def tokenise(texts: list[str]) -> list[list[int]]:
        return [list(filter(None, row)) for row in tokenize(texts, LONGEST_TEXT).tolist()]

    return TextBackend(tokenise, _load(folder, device, dtype)[0].encode_text)


def load_image(folder: Path, device: torch.device, dtype: torch.dtype) -> ImageBackend:
    model, transform = _load(folder, device, dtype)
    return ImageBackend(transform, model.encode_image)


def _load(folder: Path, device: torch.device, dtype: torch.dtype) -> tuple[Any, Any]:
    from cn_clip.clip import load_from_name
    from cn_clip.clip.model import LayerNorm

    files = list(folder.glob(CN_CLIP_CHECKPOINT))
    if len(files) > 1 or files[0].name not in _ARCHITECTURES:
        raise ValueError(f"its folder must hold just one of {', '.join(_ARCHITECTURES)}")
    # It prints its configuration, and stdout is for results. Off the CPU it would stay in half precision.
    with redirect_stdout(io.StringIO()):
        model, transform = load_from_name(str(files[0]), "cpu", None, *_ARCHITECTURES[files[0].name])
    model.eval().to(device, dtype)
    # The ViT's norms compute in float32 whatever they are given, and need weights to match.
    for layer in model.modules():
        if isinstance(layer, LayerNorm):
            layer.float()
    return model, transform
