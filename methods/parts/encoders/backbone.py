"""Image backbones, through timm. An image's vector is what the model's classifier would read."""

from pathlib import Path

import torch
from torch import Tensor

from .backends import ImageBackend

LIBRARIES = ("timm",)


def load_image(folder: Path, device: torch.device, dtype: torch.dtype) -> ImageBackend:
    import timm

    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval().to(device, dtype)
    model = model.to(memory_format=torch.channels_last)

    def features(pixels: Tensor) -> Tensor:
        grid: Tensor = model.forward_features(pixels.contiguous(memory_format=torch.channels_last))
        return grid

    def pooled(grid: Tensor) -> Tensor:
        vectors: Tensor = model.forward_head(grid, pre_logits=True)
        return vectors

    def regions(pixels: Tensor) -> tuple[Tensor, Tensor]:
        grid = features(pixels)
        if grid.ndim == 3:
            return grid[:, getattr(model, "num_prefix_tokens", 0) :], pooled(grid)
        is_channels_last = getattr(model, "output_fmt", "") == "NHWC"
        return grid.flatten(1, 2) if is_channels_last else grid.flatten(2).mT, pooled(grid)

    return ImageBackend(
        timm.data.create_transform(**timm.data.resolve_model_data_config(model)),
        lambda pixels: pooled(features(pixels)),
        regions,
    )
