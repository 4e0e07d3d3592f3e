from torch import Tensor, nn

from socialbench.core.papers import Paper

from .parts.fields import DeepSettings, FieldPredictor, Fields, deep, pairwise
from .parts.predictor import CandidateBatch


class DeepFmModel(nn.Module):
    def __init__(self, fields: Fields, settings: DeepSettings) -> None:
        super().__init__()
        self.fields, self.deep = fields, deep(settings)

    def forward(self, batch: CandidateBatch) -> Tensor:
        vectors, linear = self.fields(batch)
        logits: Tensor = linear + pairwise(vectors) + self.deep(vectors)
        return logits


class DeepFm(FieldPredictor):
    """A factorisation machine over pairs of fields, and an MLP that shares its vectors.

    Departure: a field has several features, such as a title's words, and its vector is their weighted sum.
    """

    settings: DeepSettings
    model_type = DeepFmModel
    papers = (
        Paper(
            "DeepFM: A Factorization-Machine based Neural Network for CTR Prediction",
            ("Guo, Huifeng", "Tang, Ruiming", "Ye, Yunming", "Li, Zhenguo", "He, Xiuqiang"),
            2017,
            conference="International Joint Conference on Artificial Intelligence",
            doi="10.24963/ijcai.2017/239",
        ),
    )
