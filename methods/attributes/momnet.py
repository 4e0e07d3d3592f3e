import torch
from torch import Tensor, nn

from socialbench.core.arrays import Ints
from socialbench.problems.attributes import AttributeProblem

from ..parts.encoders.defaults import BERT, VGG
from ..parts.neural.layers import Attention, Bag, dense, mlp
from .parts.citations import MOMPROFILING
from .parts.neural.base import NeuralMethod, NeuralSettings, UserModel
from .parts.neural.inputs import image_input, text_input
from .parts.neural.modalities import ImageWeightSettings, scale_inputs


class MomNetSettings(NeuralSettings, ImageWeightSettings):
    pass


class MomNetModel(UserModel):
    def __init__(self, problem: AttributeProblem, settings: MomNetSettings) -> None:
        super().__init__()
        hidden, dropout = settings.hidden, settings.dropout
        inputs = text_input(problem, settings, BERT), image_input(problem, settings, VGG)
        scale_inputs(problem, settings, *inputs)
        self.inputs = nn.ModuleList(inputs)
        self.pools = nn.ModuleList(
            nn.Sequential(Attention(layer.width), dense(layer.width, hidden, dropout)) for layer in inputs
        )
        self.fuse = Attention(hidden)
        self.classify = mlp(hidden, hidden, len(problem.classes), dropout)

    def forward(self, users: Ints) -> Tensor:
        bags = [layer(users) for layer in self.inputs]
        vectors = torch.stack([pool(bag) for pool, bag in zip(self.pools, bags, strict=True)], dim=1)
        present = torch.stack([bag.present for bag in bags], dim=1)
        logits: Tensor = self.classify(self.fuse(Bag(vectors, present)))
        return logits


class MomNet(NeuralMethod):
    """Attention pools a user's BERT vectors and their VGG16 vectors, then fuses the two, leaving out a
    modality that the user lacks. An MLP classifies the result.

    Departures: both encoders are frozen, and their vectors are weighted. It follows the MomProfiling paper's
    short description, not the paper of its authors, Long and others.
    """

    settings: MomNetSettings
    model_type = MomNetModel
    papers = (MOMPROFILING,)
