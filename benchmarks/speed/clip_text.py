"""CLIP's text encoder on tweets of pan17-es, beside open_clip's plain call.

Both go from texts to vectors with the model already loaded. Our time includes writing the cache.
"""

import argparse
import os
import time
from functools import partial

import open_clip
import torch

import socialbench
from socialbench.methods.parts.encoders.defaults import CLIP_TEXT
from socialbench.methods.parts.encoders.frozen import TextEncoder
from socialbench.methods.parts.neural.devices import choose_precision

from .measuring import empty_cache, timed

_PLAIN_BATCH = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=2000)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    texts = socialbench.load("pan17-es").tables["posts"]["text"].drop_duplicates()
    tweets, cpu = texts.sample(options.tweets, random_state=0).tolist(), torch.device("cpu")

    model = open_clip.create_model("ViT-B-32-quickgelu", "openai").eval()
    torch.set_num_threads(options.threads)
    start = time.perf_counter()
    with torch.inference_mode():
        tokens = open_clip.get_tokenizer("ViT-B-32-quickgelu")(tweets)
        theirs = torch.cat([model.encode_text(batch) for batch in tokens.split(_PLAIN_BATCH)])
    plain = time.perf_counter() - start
    length = (tokens.argmax(dim=1) + 1).float().mean()
    print(f"{len(tweets)} tweets of {length:.0f} tokens on average; threads: {options.threads}")
    print("                       tweets/s  ratio  least cosine")
    print(f"open_clip              {len(tweets) / plain:8.1f}")

    torch.set_num_threads(1)
    os.environ["LOKY_MAX_CPU_COUNT"] = str(options.threads)
    for dtype in dict.fromkeys([torch.float32, choose_precision("auto", cpu)]):
        with empty_cache():
            encoder = TextEncoder(CLIP_TEXT["english"], cpu, dtype)
            encoder.encode(["This loads the model."])
            ours, seconds = timed(partial(encoder.encode, tweets))
        cosine = torch.cosine_similarity(torch.from_numpy(ours), theirs).min()
        name = str(dtype).removeprefix("torch.")
        print(f"socialbench, {name:9} {len(tweets) / seconds:8.1f}  {plain / seconds:5.1f}  {cosine:12.5f}")


if __name__ == "__main__":
    main()
