"""Which of text and images a model reads, and the weight of one against the other."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from sklearn.linear_model import RidgeClassifierCV

from socialbench.core.arrays import Floats, Ints, divide, permutation
from socialbench.core.settings import Search
from socialbench.problems.attributes import AttributeProblem

from ....parts.encoders.defaults import CLIP_IMAGE, CLIP_TEXT
from .inputs import EmbeddingInput, ImageInputSettings, Input, TextInputSettings, image_input, text_input

# Nearest to equal first, since a tie goes to the earlier.
_WEIGHTS = (1.0, 0.3, 3.0, 0.1, 10.0)
_TIE = 0.002
_PENALTIES = np.logspace(-1, 4, 11)
_MIN_USERS, _MAX_USERS = 50, 1000


class ImageWeightSettings(ImageInputSettings, TextInputSettings):
    image_weight: Annotated[float | None, Search(0.1, 10, log=True)] = Field(default=None, gt=0)
    """The images' scale over the texts'. By default it is chosen on the training users."""


def scale_inputs(problem: AttributeProblem, settings: ImageWeightSettings, text: Input, image: Input) -> None:
    """Shrink the modality that says less about the label, or a network would learn its noise first."""
    weight = settings.image_weight
    if weight is None:
        sample = permutation(len(problem.train), problem.split_seed)[:_MAX_USERS]
        users = problem.train[sample]
        weight = best_weight(text.mean_vectors(users), image.mean_vectors(users), problem.labels[sample])
    text.scale /= max(weight, 1)
    image.scale *= min(weight, 1)


def best_weight(text: Floats, image: Floats, labels: Ints) -> float:
    """Choose by ridge regression's leave-one-out error, which is far cheaper than training with each."""
    if len(labels) < _MIN_USERS or len(np.unique(labels)) < 2:
        return 1.0
    text, image = _standardise(text), _standardise(image)
    errors = []
    for weight in _WEIGHTS:
        features = np.hstack([text, weight * image]) / np.hypot(1, weight)
        ridge = RidgeClassifierCV(_PENALTIES, class_weight="balanced").fit(features, labels)
        errors.append(-ridge.best_score_)
    return next(weight for weight, error in zip(_WEIGHTS, errors, strict=True) if error <= min(errors) + _TIE)


def _standardise(features: Floats) -> Floats:
    centred = features - features.mean(axis=0, dtype=float)
    std = np.sqrt(centred.var(axis=0).sum())
    return divide(centred, std * (std > 1e-4), 0.0)


class ModalitySettings(ImageWeightSettings):
    modality: Literal["text", "image", "both"] = "both"
    """What is read. both reads whichever of the two the training users have."""

    @model_validator(mode="after")
    def _weight_needs_both(self) -> Self:
        if self.modality != "both" and self.image_weight is not None:
            raise ValueError("image_weight needs modality=both")
        return self

    @property
    def input_kinds(self) -> tuple[str, ...]:
        return {"text": ("text",), "image": ("images",), "both": ("text", "images")}[self.modality]


def clip_inputs(
    problem: AttributeProblem, settings: ModalitySettings, cut: bool = False
) -> dict[str, EmbeddingInput]:
    inputs = {}
    if settings.modality != "image":
        inputs["text"] = text_input(problem, settings, CLIP_TEXT)
    if settings.modality != "text":
        inputs["image"] = image_input(problem, settings, CLIP_IMAGE, cut)
    present = {name: layer for name, layer in inputs.items() if not layer.is_empty}
    if len(present) == 2:
        scale_inputs(problem, settings, **present)
    return present or inputs
