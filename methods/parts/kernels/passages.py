"""The models that learn from text: word2vec's CBOW, and the two kinds of paragraph vector."""

import numpy as np

from socialbench.arrays import Floats, Ints

from .compiled import kernel
from .descent import aim, new_targets, step
from .huffman import DEEPEST
from .lanes import LANES, Matrix, load, multiply_add, splat, store
from .sampling import State, below


@kernel
def fit_passages(
    inputs: Matrix, outputs: Matrix, tree: Ints, kept: Floats,
    words: Ints, offsets: Ints, paragraphs: Ints, window: int, rate: float, state: State,
) -> None:  # fmt: skip
    """The mean of a context's vectors predicts each word, down the Huffman tree.

    The context is the words within `window`, which may be 0, and the passage's row in `paragraphs`, unless
    that is -1. As in word2vec, each of its vectors takes the whole of the mean's step, and a word is left
    out of the passage unless a draw falls within its share in `kept`.
    """
    width, leaves = inputs.shape[1], len(kept)
    mean = np.zeros((2, width), np.float32)  # Before and after its step.
    targets, context = new_targets(DEEPEST), np.empty(2 * window + 1, np.int64)
    sampled = np.empty(offsets[-1] - offsets[0], np.int64)
    for passage in range(len(paragraphs)):
        length = 0
        for word in words[offsets[passage] : offsets[passage + 1]]:
            sampled[length] = word
            length += below(state, 2**32) < kept[word] * 2**32
        for centre in range(length):
            link, count = tree[sampled[centre]], 0
            while link >= 0:
                count = aim(targets, count, link // 2 - leaves, link % 2, 1)
                link = tree[link // 2]
            context[0] = paragraphs[passage]
            size, reach = int(context[0] >= 0), 1 + below(state, window) if window else 0
            for position in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if position != centre:
                    context[size] = sampled[position]
                    size += 1
            if size == 1:
                step(inputs, context[0], outputs, targets, count, rate)
            elif size:
                share = splat(1 / size)
                for column in range(0, width, LANES):
                    summed = splat(0)
                    for place in range(size):
                        summed = multiply_add(share, load(inputs, context[place], column), summed)
                    store(mean, 0, column, summed)
                    store(mean, 1, column, summed)
                step(mean, 1, outputs, targets, count, rate)
                for column in range(0, width, LANES):
                    change = multiply_add(splat(-1), load(mean, 0, column), load(mean, 1, column))
                    for place in range(size):
                        row = context[place]
                        store(inputs, row, column, multiply_add(splat(1), change, load(inputs, row, column)))
