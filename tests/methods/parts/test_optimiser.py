from copy import deepcopy

import pytest
import torch

from socialbench.methods.parts.neural.optimiser import Optimiser


@pytest.mark.parametrize(("kind", "peer_class"), [("adam", torch.optim.Adam), ("sgd", torch.optim.SGD)])
def test_it_steps_as_torchs_class_does(kind, peer_class):
    torch.manual_seed(0)
    ours = torch.nn.ModuleList(torch.nn.Linear(3, 2) for _ in range(2))
    theirs = deepcopy(ours)
    optimiser = Optimiser(kind, ours.parameters(), 0.1)
    peer = peer_class(theirs.parameters(), lr=0.05, weight_decay=0.1, fused=True)
    for layer in (0, 0, 1, 0, 1):
        inputs = torch.randn(4, 3)
        for model in (ours, theirs):
            model[layer](inputs).square().sum().backward()
        optimiser.step(0.05)
        peer.step()
        peer.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
