import torch
from torch import Tensor, nn

from socialbench.core.arrays import Ints
from socialbench.problems.attributes import AttributeProblem

from ..parts.neural.layers import mlp
from .parts.citations import MOMPROFILING
from .parts.neural.base import NeuralMethod, NeuralSettings, UserModel
from .parts.neural.modalities import ModalitySettings, clip_inputs


class ClipMlpSettings(NeuralSettings, ModalitySettings):
    pass


class ClipMlpModel(UserModel):
    def __init__(self, problem: AttributeProblem, settings: ClipMlpSettings) -> None:
        super().__init__()
        inputs = clip_inputs(problem, settings).values()
        self.inputs = nn.ModuleList(inputs)
        width = sum(layer.width for layer in inputs)
        self.classify = mlp(width, settings.hidden, len(problem.classes), settings.dropout)

    def forward(self, users: Ints) -> Tensor:
        logits: Tensor = self.classify(torch.cat([layer(users).vectors for layer in self.inputs], dim=1))
        return logits


class ClipMlp(NeuralMethod):
    """The mean of a user's CLIP text vectors, joined to the mean of their image vectors, under an MLP. A
    missing modality is zeros. This is the CLIP baseline of the MomProfiling paper.

    Departures: vectors are centred and each modality weighted, and training is regularised and stops early.
    """

    settings: ClipMlpSettings
    model_type = ClipMlpModel
    papers = (MOMPROFILING,)
