"""The settings of a CNN run. The defaults are Othman and Rad's."""

from dataclasses import dataclass

from whichroom.errors import UsageError
from whichroom.recognition.taught.model import Head

# name → timm's pretrained weights, their picture size, and the smallest that the network takes.
ARCHITECTURES = {
    "vgg16": ("vgg16.tv_in1k", 224, 32),
    "vgg19": ("vgg19.tv_in1k", 224, 32),
    "inception_v3": ("inception_v3.tv_in1k", 299, 75),
    "resnet50": ("resnet50.a1_in1k", 224, 32),
    "resnet18": ("resnet18.a1_in1k", 224, 32),
}


@dataclass(frozen=True)
class Recipe:
    architecture: str = "vgg16"
    head: Head = "linear"
    head_epochs: int = 10
    epochs: int = 10
    frozen: int = 0
    """Layers that stay fixed in the second stage."""
    size: int | None = None
    batch: int = 32
    bfloat16: bool = False

    def __post_init__(self) -> None:
        if self.architecture not in ARCHITECTURES:
            raise UsageError(f"no architecture {self.architecture!r}; there are {', '.join(ARCHITECTURES)}")
        if min(self.head_epochs - 1, self.epochs, self.frozen, self.batch - 1) < 0:
            raise UsageError(
                "head epochs and the batch must be at least 1; epochs and frozen layers at least 0"
            )
        if not (smallest := ARCHITECTURES[self.architecture][2]) <= self.side <= 1024:
            raise UsageError(f"{self.architecture} takes a size from {smallest} to 1024 pixels")

    @property
    def side(self) -> int:
        return ARCHITECTURES[self.architecture][1] if self.size is None else self.size
