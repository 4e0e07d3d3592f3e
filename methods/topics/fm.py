import torch
from torch import Tensor, nn

from socialbench.core.papers import Paper

from .parts.fields import FieldPredictor, Fields, FieldSettings, squared_norms
from .parts.predictor import CandidateBatch


class FmModel(nn.Module):
    def __init__(self, fields: Fields, _settings: FieldSettings) -> None:
        super().__init__()
        self.fields, self.bias = fields, nn.Parameter(torch.zeros(()))

    def forward(self, batch: CandidateBatch) -> Tensor:
        features, vectors = self.fields.features(batch), self.fields.vectors
        # The square of the sum has every pair of features twice, and each feature with itself.
        pairs = features.embed(vectors).squared_total() - features.linear(squared_norms(vectors), power=2)
        logits: Tensor = self.bias + features.linear(self.fields.weights) + pairs / 2
        return logits


class FactorisationMachine(FieldPredictor):
    """LibFM's model: a weight for each feature, and a dot product for each pair of features. The features are
    the TF-IDF and the topics of the candidate and of the history, and the followed topics.

    Departure: it is trained by Adam, not by LibFM's own solvers.
    """

    settings: FieldSettings
    model_type = FmModel
    papers = (
        Paper(
            "Factorization Machines with libFM",
            ("Rendle, Steffen",),
            2012,
            journal="ACM Transactions on Intelligent Systems and Technology",
            doi="10.1145/2168752.2168771",
        ),
    )
