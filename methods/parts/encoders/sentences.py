"""Sentence encoders, through sentence-transformers, with their own pooling and longest text."""

from pathlib import Path

import torch
from torch import Tensor

from .backends import TextBackend, convert, hub_tokeniser
from .bert import load_whole

LIBRARIES = ("sentence-transformers", "transformers")
MARK = "modules.json"


def load_text(folder: Path, device: torch.device, dtype: torch.dtype) -> TextBackend:
    from sentence_transformers import SentenceTransformer

    # Only as a check: sentence-transformers does not say whether weights were missing.
    load_whole(folder)
    model = SentenceTransformer(str(folder), device=str(device), local_files_only=True).eval()
    convert(model, device, dtype)

    def vectors(tokens: Tensor) -> Tensor:
        features = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
        pooled: Tensor = model(features)["sentence_embedding"]
        return pooled

    prompt = model.prompts.get(model.default_prompt_name) or ""
    return TextBackend(hub_tokeniser(model.tokenizer, model.max_seq_length, prompt), vectors)
