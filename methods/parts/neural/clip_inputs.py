"""The inputs of the methods that read CLIP vectors."""

from typing import Literal, Self

from pydantic import model_validator

from socialbench.problems.attributes import AttributeProblem

from ..encoders.defaults import CLIP_IMAGE, CLIP_TEXT
from .inputs import Vectors, image_vectors, text_vectors
from .weighing import WeighingSettings, weigh


class ModalitySettings(WeighingSettings):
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
) -> dict[str, Vectors]:
    inputs = {}
    if settings.modality != "image":
        inputs["text"] = text_vectors(problem, settings, CLIP_TEXT)
    if settings.modality != "text":
        inputs["image"] = image_vectors(problem, settings, CLIP_IMAGE, cut)
    present = {name: own for name, own in inputs.items() if not own.is_empty}
    if len(present) == 2:
        weigh(problem, settings, **present)
    return present or inputs
