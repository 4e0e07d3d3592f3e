"""Running an LSTM or a GRU over sequences of different lengths."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from socialbench.core.arrays import Ragged

from .layers import Bag


def padded(members: Tensor, lists: Ragged) -> Bag:
    """`members` has a row for each of the lists' values."""
    lengths = np.diff(lists.offsets)
    mask = torch.from_numpy(np.arange(max(lengths.max(), 1)) < lengths[:, None]).to(members.device)
    return Bag(members.new_zeros(*mask.shape, *members.shape[1:]).index_put((mask,), members), mask)


def rnn_states(rnn: nn.RNNBase, bag: Bag) -> Tensor:
    """The state at each member. Padding is skipped, but an empty row is read as one member."""
    lengths = bag.mask.sum(dim=1).cpu().clamp(min=1)
    packed = pack_padded_sequence(bag.vectors, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(rnn(packed)[0], batch_first=True, total_length=bag.mask.shape[1])[0]
