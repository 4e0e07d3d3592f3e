import torch
from torch import Tensor, nn

from socialbench.core.papers import Paper

from .parts.fields import FieldPredictor, Fields, FieldSettings, weighted_sum
from .parts.predictor import CandidateBatch


class FmModel(nn.Module):
    def __init__(self, fields: Fields, _settings: FieldSettings) -> None:
        super().__init__()
        self.fields, self.bias = fields, nn.Parameter(torch.zeros(()))

    def forward(self, batch: CandidateBatch) -> Tensor:
        vectors, linear = self.fields(batch)
        # The square of the sum has every pair of features twice, and each feature with itself.
        with_itself = sum(
            weighted_sum(features.power(2), table[:, :-1].square().sum(dim=1, keepdim=True))[:, 0]
            for features, table in zip(self.fields.features(batch), self.fields.tables, strict=True)
        )
        logits: Tensor = self.bias + linear + (vectors.sum(dim=1).square().sum(dim=1) - with_itself) / 2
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
