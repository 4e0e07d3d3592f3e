"""The default sentence encoders on tweets and headlines, beside sentence-transformers' own `encode`.

Both go from texts to vectors on one thread, with the model already loaded. Our time includes writing the
cache.
"""

import argparse
import os
import time
from collections.abc import Callable
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize

import socialbench
from socialbench.cache.pretrained import locate
from socialbench.core.arrays import Floats
from socialbench.methods.parts.encoders.defaults import SENTENCES
from socialbench.methods.parts.encoders.frozen import TextEncoder
from socialbench.methods.parts.encoders.settings import EncoderSettings
from socialbench.methods.parts.neural.devices import torch_context

from .measuring import empty_cache

DATASETS = ("pan17-es", "huffpost")
MODELS = {"english": SENTENCES["english"], "multilingual": SENTENCES["other"]}


class Comparison(NamedTuple):
    ours: float
    """CPU seconds."""
    theirs: float
    mean_cosine: float
    """Between the two sides' vectors for a text."""
    least_cosine: float


def compare(dataset: str, model: str, count: int = 2000, precision: str = "auto") -> Comparison:
    """`model` is a key of `MODELS`."""
    posts = socialbench.load(dataset).tables["posts"]["text"].drop_duplicates()
    texts = posts.sample(count, random_state=0).tolist()
    settings = EncoderSettings.parse({"device": "cpu", "precision": precision}, "setting")
    one_thread = patch.dict(os.environ, LOKY_MAX_CPU_COUNT="1", TOKENIZERS_PARALLELISM="false")
    with one_thread, torch_context(settings, 0), empty_cache():
        peer = SentenceTransformer(str(locate(MODELS[model]).folder), device="cpu")
        theirs, their_seconds = _timed(peer.encode, texts)
        ours, our_seconds = _timed(TextEncoder(*settings.encoder_args(MODELS[model])).encode, texts)
    cosines = np.sum(normalize(ours) * normalize(theirs), axis=1)
    return Comparison(our_seconds, their_seconds, float(cosines.mean()), float(cosines.min()))


def _timed(encode: Callable[[list[str]], Floats], texts: list[str]) -> tuple[Floats, float]:
    encode(["This loads the model."])
    start = time.process_time()
    return encode(texts), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--precision", default="auto")
    options = parser.parse_args()
    print("dataset   model         texts/s  theirs  ratio  mean cosine  least cosine")
    for dataset in DATASETS:
        for model in MODELS:
            ours, theirs, mean, least = compare(dataset, model, options.texts, options.precision)
            speeds = f"{options.texts / ours:7.0f}  {options.texts / theirs:6.0f}  {theirs / ours:5.2f}"
            print(f"{dataset:8}  {model:12}  {speeds}  {mean:11.4f}  {least:12.4f}", flush=True)


if __name__ == "__main__":
    main()
