from torch import Tensor, nn

from socialbench.core.papers import Paper

from .parts.fields import Deep, DeepSettings, FieldPredictor, Fields, squared_norms
from .parts.predictor import CandidateBatch


class DeepFmModel(nn.Module):
    def __init__(self, fields: Fields, settings: DeepSettings) -> None:
        super().__init__()
        self.fields, self.deep = fields, Deep(settings)

    def forward(self, batch: CandidateBatch) -> Tensor:
        features = self.fields.features(batch)
        vectors = features.embed(self.fields.vectors)
        # The square of the sum has every pair of fields twice, and each field with itself.
        pairs = vectors.squared_total() - vectors.map(squared_norms).total()
        logits: Tensor = features.linear(self.fields.weights) + pairs / 2 + self.deep(vectors)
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
