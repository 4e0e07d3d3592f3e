import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor, nn

from socialbench.core.arrays import Ragged, Sparse
from socialbench.core.papers import Paper

from ..parts.neural.training import Dropout, Penalty
from .parts.fields import DeepSettings, FieldPredictor, Fields, deep, weighted_sum
from .parts.predictor import CandidateBatch

_MOST_CROSSES = 1_000_003  # A prime, so that no number of topics folds whole rows onto each other.


class WideSettings(DeepSettings):
    penalty: Penalty = 3.0
    dropout: Dropout = 0.3


class WideDeepModel(nn.Module):
    def __init__(self, fields: Fields, settings: DeepSettings) -> None:
        super().__init__()
        self.fields, self.deep = fields, deep(settings)
        self.crosses = nn.Parameter(torch.zeros(min(2 * fields.topics.shape[1] ** 2 + 1, _MOST_CROSSES), 1))

    def forward(self, batch: CandidateBatch) -> Tensor:
        vectors, linear = self.fields(batch)
        _, topics, _, clicked, followed = self.fields.features(batch)
        crossed = cross(topics, csr_array(hstack([clicked, followed])), len(self.crosses))
        logits: Tensor = linear + weighted_sum(crossed, self.crosses)[:, 0] + self.deep(vectors)
        return logits


def cross(first: Sparse, second: Sparse, width: int) -> Sparse:
    """Each row's products of a feature of `first` and one of `second`, folded into `width` columns."""
    left, right = Ragged.from_csr(first), Ragged.from_csr(second)
    partners = Ragged(np.arange(second.nnz), right.offsets).take(left.owners)
    columns = left.values[partners.owners] * second.shape[1] + right.values[partners.values]
    values = first.data[partners.owners] * second.data[partners.values]
    return csr_array((values, columns % width, partners.offsets[left.offsets]), (len(left), width))


class WideAndDeep(FieldPredictor):
    """A linear model and an MLP on feature vectors, trained together. The linear one also has the products of
    each of the candidate's topics with each that the user has clicked or follows.

    Departures: Adam trains both parts. Beyond a million, products share weights.
    """

    settings: WideSettings
    model_type = WideDeepModel
    papers = (
        Paper(
            "Wide & Deep Learning for Recommender Systems",
            (
                "Cheng, Heng-Tze",
                "Koc, Levent",
                "Harmsen, Jeremiah",
                "Shaked, Tal",
                "Chandra, Tushar",
                "Aradhye, Hrishi",
                "Anderson, Glen",
                "Corrado, Greg",
                "Chai, Wei",
                "Ispir, Mustafa",
                "Anil, Rohan",
                "Haque, Zakaria",
                "Hong, Lichan",
                "Jain, Vihan",
                "Liu, Xiaobing",
                "Shah, Hemal",
            ),
            2016,
            conference="Proceedings of the 1st Workshop on Deep Learning for Recommender Systems",
            doi="10.1145/2988450.2988454",
        ),
    )
