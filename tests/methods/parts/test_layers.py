"""Masking, on examples worked by hand. What lies under a mask is 100, and must never show."""

import math

import pytest
import torch

from socialbench.methods.parts.neural.layers import Attention, Bag, SelfAttention, masked_softmax

BAG = Bag(
    torch.tensor([[[1.0, -2], [3, -4], [100, 100]], [[100, 100]] * 3]),
    torch.tensor([[True, True, False], [False] * 3]),
)


def test_means_and_maxima_leave_out_what_is_masked():
    assert BAG.mean().tolist() == [[2, -3], [0, 0]]
    assert BAG.maximum().tolist() == [[3, -2], [0, 0]]
    assert BAG.present.tolist() == [True, False]


def test_softmax_gives_nothing_to_what_is_masked():
    scores = torch.tensor([[0, math.log(3), 100]] * 2, requires_grad=True)
    weights = masked_softmax(scores, BAG.mask)
    assert weights.flatten().tolist() == pytest.approx([0.25, 0.75, 0, 0, 0, 0])
    weights[:, 0].sum().backward()
    assert scores.grad.flatten().tolist() == pytest.approx([0.1875, -0.1875, 0, 0, 0, 0])


def test_attention_weighs_the_members(monkeypatch):
    attention = Attention(2)
    assert attention(BAG).tolist() == [[2, -3], [0, 0]]
    monkeypatch.setattr(attention, "scores", lambda vectors: vectors[..., 0].log())
    assert attention(BAG).flatten().tolist() == pytest.approx([2.5, -3.5, 0, 0])


def test_self_attention_mixes_the_members_and_nothing_else():
    torch.manual_seed(0)
    attend = SelfAttention(2)
    padded, alone = attend(BAG).vectors, attend(Bag(BAG.vectors[:1, :2], BAG.mask[:1, :2])).vectors
    assert torch.allclose(padded[0, :2], alone[0])
    assert not padded[~BAG.mask].any()
    assert not torch.allclose(alone[0, 0], attend(Bag(BAG.vectors[:1, :1], BAG.mask[:1, :1])).vectors[0, 0])
