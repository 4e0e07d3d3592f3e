"""The taggers' fast layers, each against the plain way."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch import nn

from socialbench.core.arrays import Ragged
from socialbench.methods.hashtags.parts.neural import softmax
from socialbench.methods.hashtags.parts.neural.convolution import max_over_time, window_scores
from socialbench.methods.hashtags.parts.neural.layers import WordEmbedding
from socialbench.methods.parts.lists import ragged
from socialbench.methods.parts.neural.layers import Bag, SelfAttention


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def assert_same_with_gradients(layer, fast, plain, lengths=(6, 3, 1, 0)):
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    vectors = torch.randn(*mask.shape, 8, requires_grad=True)
    found = []
    for read in (fast, plain):
        result = read(Bag(vectors * mask[..., None], mask))
        found.append([result, *torch.autograd.grad(result.sin().sum(), [vectors, *layer.parameters()])])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("lengths", [(6, 3, 1, 0), (1,), (1, 0)])
@pytest.mark.parametrize("window", [1, 2, 3])
def test_max_over_time_equals_a_convolution_and_its_maximum(window, lengths):
    conv = nn.Conv1d(8, 5, window)

    def plain(bag):
        return Bag(conv(nn.functional.pad(bag.vectors.mT, (0, window - 1))).mT, bag.mask).maximum()

    assert_same_with_gradients(conv, lambda bag: max_over_time(conv, bag), plain, lengths)


def test_window_scores_equal_a_convolution():
    conv = nn.Conv1d(8, 1, 5, padding="same")
    assert_same_with_gradients(
        conv, lambda bag: window_scores(conv, bag), lambda bag: conv(bag.vectors.mT)[:, 0]
    )


def test_the_mean_of_self_attention_equals_the_mean_of_its_members():
    layer = SelfAttention(8)
    assert_same_with_gradients(layer, layer.mean, lambda bag: layer(bag).mean())


def test_pooling_by_length_skips_padding_and_keeps_each_posts_vector():
    random = np.random.RandomState(0)
    posts = SimpleNamespace(
        words=ragged([random.randint(20, size=n) for n in random.geometric(0.1, 500) - 1])
    )
    words, cells = WordEmbedding(np.zeros((20, 1), np.float32), posts, 8, 0), []

    def read(bag):
        cells.append(bag.mask.numel())
        return bag.mean()

    torch.testing.assert_close(words.pool(posts, read), words(posts).mean())
    assert sum(cells) < 1.5 * len(posts.words.values)


@pytest.mark.parametrize("by_tag", [False, True])
def test_with_few_tags_the_softmax_is_the_full_one(by_tag):
    tags = ragged([[0, 3], [1], [2, 3, 4]])
    layer, features = softmax.TagSoftmax(8, tags.counts(9), 0), torch.randn(3, 8)
    found = layer.loss(features[tags.owners] if by_tag else features, tags, by_tag)
    torch.testing.assert_close(found, softmax.cross_entropy(layer(features), tags))


def test_a_sampled_softmax_learns_the_tags_true_shares(monkeypatch):
    monkeypatch.setattr(softmax, "_DRAWN_TAGS", 10)
    uses = np.array([400, *[2] * 200])
    tags = Ragged(np.repeat(np.arange(201), uses), np.arange(801))
    layer = softmax.TagSoftmax(1, csr_array(tags.counts(201)), 0)
    optimiser = torch.optim.SGD(layer.parameters(), 0.5)
    for _ in range(300):
        optimiser.zero_grad()
        layer.loss(torch.zeros(16, 1), tags.take(torch.randperm(800)[:16].numpy())).backward()
        assert layer.linear.bias.grad.count_nonzero() <= 26
        optimiser.step()
    assert layer(torch.zeros(1)).softmax(0)[0].item() == pytest.approx(0.5, abs=0.1)
