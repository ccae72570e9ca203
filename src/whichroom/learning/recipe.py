"""The settings of a CNN run. The defaults are Othman and Rad's."""

from dataclasses import dataclass
from typing import NamedTuple

from whichroom.errors import UsageError
from whichroom.recognition.taught.model import Head


class Architecture(NamedTuple):
    weights: str
    """timm's name for them."""
    side: int
    """The picture size that they were trained at."""
    smallest_side: int


ARCHITECTURES = {
    "vgg16": Architecture("vgg16.tv_in1k", 224, 32),
    "vgg19": Architecture("vgg19.tv_in1k", 224, 32),
    "inception_v3": Architecture("inception_v3.tv_in1k", 299, 75),
    "resnet50": Architecture("resnet50.a1_in1k", 224, 32),
    "resnet18": Architecture("resnet18.a1_in1k", 224, 32),
}
LARGEST_SIDE = 1024


@dataclass(frozen=True)
class Recipe:
    """How `finetune` trains."""

    architecture: str = "vgg16"
    """One of `ARCHITECTURES`."""
    head: Head = "linear"
    """One network for all scenes, or with "ecoc" and "ecoc-regression" one for each column of a code."""
    head_epochs: int = 10
    """Of the first stage, which trains only the new top."""
    epochs: int = 10
    """Of the second stage."""
    frozen: int = 0
    """Layers that stay fixed in the second stage."""
    size: int | None = None
    """The pictures' side in pixels. Default: the architecture's own."""
    batch: int = 32
    """Photos in each step."""
    bfloat16: bool = False
    """Mixed precision, for hardware that has it."""

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise UsageError(f"no architecture {self.architecture!r}; there are {', '.join(ARCHITECTURES)}")
        if self.head_epochs < 1 or self.batch < 1 or self.epochs < 0 or self.frozen < 0:
            raise UsageError(
                "head epochs and the batch must be at least 1; epochs and frozen layers at least 0"
            )
        smallest = ARCHITECTURES[self.architecture].smallest_side
        if not smallest <= self.side <= LARGEST_SIDE:
            raise UsageError(f"{self.architecture} takes a size from {smallest} to {LARGEST_SIDE} pixels")

    @property
    def side(self) -> int:
        return ARCHITECTURES[self.architecture].side if self.size is None else self.size
