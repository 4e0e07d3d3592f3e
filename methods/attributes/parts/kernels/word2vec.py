"""The models that learn from text: word2vec's CBOW, and the two kinds of paragraph vector."""

import numpy as np

from socialbench.core.arrays import Floats, Ints

from ....parts.kernels.compiled import kernel
from ....parts.kernels.sampling import State, below
from ....parts.kernels.simd import Matrix
from .huffman import MAX_DEPTH, set_path
from .sgd import new_targets, step, step_mean


@kernel
def fit_texts(
    inputs: Matrix, outputs: Matrix, tree: Ints, keep_rate: Floats,
    words: Ints, offsets: Ints, paragraphs: Ints, window: int, rate: float, state: State,
) -> None:  # fmt: skip
    """The mean of a context's vectors predicts each word, down the Huffman tree.

    The context is the words within `window`, which may be 0, and the text's row in `paragraphs`, unless
    that is -1. As in word2vec, words are subsampled: each is kept with its probability in `keep_rate`.
    """
    mean = np.zeros((2, inputs.shape[1]), np.float32)
    targets, context = new_targets(MAX_DEPTH), np.empty(2 * window + 1, np.int64)
    sampled = np.empty(offsets[-1] - offsets[0], np.int64)
    for text in range(len(paragraphs)):
        length = 0
        for word in words[offsets[text] : offsets[text + 1]]:
            sampled[length] = word
            length += below(state, 2**32) < keep_rate[word] * 2**32
        for centre in range(length):
            count = set_path(targets, tree, sampled[centre])
            context[0] = paragraphs[text]
            size, reach = int(context[0] >= 0), 1 + below(state, window) if window else 0
            for position in range(max(centre - reach, 0), min(centre + reach + 1, length)):
                if position != centre:
                    context[size] = sampled[position]
                    size += 1
            if size == 1:
                step(inputs, context[0], outputs, targets, count, rate)
            elif size:
                step_mean(inputs, context, size, mean, outputs, targets, count, rate)
