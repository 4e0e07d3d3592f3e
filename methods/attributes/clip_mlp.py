import torch
from torch import Tensor, nn

from socialbench.arrays import Ints
from socialbench.problems.attributes import AttributeProblem

from ..parts.citations import MOMPROFILING
from ..parts.neural.clip_inputs import ModalitySettings, clip_inputs
from ..parts.neural.layers import classifier
from ..parts.neural.profiler import Profiler, ProfilerSettings, UserModel


class ClipMlpSettings(ProfilerSettings, ModalitySettings):
    pass


class ClipMlp(Profiler):
    """The mean of a user's CLIP text vectors, joined to the mean of their image vectors, under an MLP. A
    missing modality is zeros. This is the CLIP baseline of the MomProfiling paper.

    Departures: vectors are centred and each modality weighted, and training is regularised and stops early.
    """

    settings: ClipMlpSettings
    papers = (MOMPROFILING,)

    def build(self, problem: AttributeProblem) -> UserModel:
        self.input_kinds = self.settings.input_kinds
        return _Model(problem, self.settings)


class _Model(UserModel):
    def __init__(self, problem: AttributeProblem, settings: ClipMlpSettings) -> None:
        super().__init__()
        inputs = clip_inputs(problem, settings).values()
        self.inputs = nn.ModuleList(inputs)
        width = sum(own.width for own in inputs)
        self.classify = classifier(width, settings.hidden, len(problem.classes), settings.dropout)

    def forward(self, users: Ints) -> Tensor:
        logits: Tensor = self.classify(torch.cat([own(users).mean() for own in self.inputs], dim=1))
        return logits
