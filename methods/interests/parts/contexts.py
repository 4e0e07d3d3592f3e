"""A word's vector as the mean of a transformer's states for it, over the posts that it occurs in."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from socialbench.cache.digests import digest_json
from socialbench.cache.pretrained import Pretrained, locate
from socialbench.cache.representations import cached_vectors
from socialbench.core.arrays import Floats, divide
from socialbench.core.notes import notes
from socialbench.core.progress import bar
from socialbench.errors import InputError
from socialbench.registry.versions import versions

from ...parts.encoders.backends import convert
from ...parts.encoders.bert import load_whole
from ...parts.encoders.threads import thread_pool

_LONGEST_POST = 256
_TOKENS_A_BATCH = 512


def in_context(
    name: str, device: torch.device, dtype: torch.dtype, posts: Sequence[list[str]], words: Sequence[str]
) -> Floats:
    """`words` by features. `posts` are lists of words. A word that truncation always drops gets zeros."""
    model = locate(name)
    notes().models[name] = model.digest
    notes().hardware["precision"] = str(dtype).removeprefix("torch.")

    def compute() -> Floats:
        encoder, tokeniser = _load(model)
        convert(encoder, device, dtype)
        number = {word: position for position, word in enumerate(words)}
        pieces = tokeniser(list(posts), is_split_into_words=True, truncation=True, max_length=_LONGEST_POST)
        by_length = defaultdict(list)
        for post, tokens in enumerate(pieces["input_ids"]):
            by_length[len(tokens)].append(post)
        batches = [
            rows[start : start + _TOKENS_A_BATCH // length]
            for length, rows in by_length.items()
            for start in range(0, len(rows), _TOKENS_A_BATCH // length)
        ]

        def states(batch: list[int]) -> Floats:
            tokens = torch.tensor([pieces["input_ids"][post] for post in batch], device=device)
            with torch.inference_mode():
                return np.asarray(encoder(input_ids=tokens).last_hidden_state.flatten(0, 1).float().cpu())

        # The last row takes the special tokens, and the words that were not asked for.
        sums, seen = np.zeros((len(words) + 1, encoder.config.hidden_size)), np.zeros(len(words) + 1)
        with thread_pool() as pool, bar("Encoding words in context", len(batches)) as advance:
            for batch, vectors in zip(batches, pool.map(states, batches), strict=True):
                owners = [
                    -1 if place is None else number.get(posts[post][place], -1)
                    for post in batch
                    for place in pieces.word_ids(post)
                ]
                np.add.at(sums, owners, vectors)
                np.add.at(seen, owners, 1)
                advance(1)
        return divide(sums, seen[:, None], 0.0)[:-1].astype(np.float32)

    inputs = digest_json([list(posts), list(words)])
    return cached_vectors(compute, model.digest, str(dtype), device.type, versions("neural"), inputs)


def _load(model: Pretrained) -> tuple[Any, Any]:
    from transformers import AutoTokenizer

    try:
        with torch.random.fork_rng([]):
            tokeniser = AutoTokenizer.from_pretrained(
                model.folder, add_prefix_space=True, trust_remote_code=False
            )
            return load_whole(model.folder), tokeniser
    except Exception as error:
        raise InputError(
            f"the model {model.name} can't give vectors in context: transformers can't load it."
        ) from error
