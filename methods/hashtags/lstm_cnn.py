import torch
from torch import Tensor

from .parts.citations import COA_MN
from .parts.neural.features import PostFeatures
from .parts.neural.tagger import MultimodalSettings, Tagger, TagModel, TrainingData


class LstmCnnModel(TagModel):
    def __init__(self, data: TrainingData, settings: MultimodalSettings) -> None:
        super().__init__(data)
        self.states, self.regions = data.states(), data.regions()
        self.classify = data.classifier(2 * settings.hidden)

    def forward(self, posts: PostFeatures) -> Tensor:
        means = [self.states(posts).mean(), self.regions(posts).mean()]
        logits: Tensor = self.classify(torch.cat(means, dim=1))
        return logits


class LstmCnn(Tagger):
    """The mean of an LSTM's states, joined to the mean of the image's regions. This is the LSTM+CNN baseline
    of the coa-mn paper. It is the control for the methods with attention, and has the same layers under it.
    """

    settings: MultimodalSettings
    model_type = LstmCnnModel
    papers = (COA_MN,)
