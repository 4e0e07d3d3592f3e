"""Small settings and pictures for the neural hashtag methods."""

import numpy as np
from PIL import Image

from support.files import saved
from support.harness import entry_named
from support.models import known_to, small_models

SMALL = {
    "word_vectors": "learnt",
    "dimensions": 16,
    "hidden": 32,
    "patience": None,
    "epochs": 3,
    "dropout": 0.1,
    "rate": 0.01,
}
COLOURS, ANIMALS = ("red", "blue", "green"), ("cat", "dog", "owl", "bee")


def pictures():
    random = np.random.RandomState(0)
    patterns = {"red": np.eye(8), "blue": np.tri(8), "green": np.indices((8, 8))[0] % 2}
    return {
        f"{colour}{copy}.png": saved(
            Image.fromarray((200 * patterns[colour] + 30 * random.rand(8, 8)).astype(np.uint8))
        )
        for colour in COLOURS
        for copy in range(3)
    }


def settings_of(name, **changes):
    entry = entry_named("hashtag", name)
    return known_to(entry, small_models(entry) | SMALL | {"text_encoder": None}) | changes
