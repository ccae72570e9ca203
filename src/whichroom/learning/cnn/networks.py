"""A pretrained backbone under the paper's classifier (Othman and Rad, section 4.2)."""

import copy
import io
import warnings
from typing import Any

import timm
import torch
from torch import Tensor, nn

from whichroom.errors import EncoderError, UsageError
from whichroom.learning.recipe import ARCHITECTURES, Recipe

# The width of the paper's new top layer.
HIDDEN = 1024
MAX_ONNX_BYTES = 2_000_000_000


class Normalise(nn.Module):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.mean, self.std = (nn.Buffer(255 * torch.tensor(config[key])) for key in ("mean", "std"))

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2)


def layers_of(model: Any) -> list[nn.Module]:
    """The input, then each convolution or pool of a VGG (as Keras counts), or each block of the others."""
    layers: list[nn.Module] = [Normalise(model.pretrained_cfg)]
    if hasattr(model, "features"):
        convolving = (
            nn.Sequential(each, nn.ReLU()) if isinstance(each, nn.Conv2d) else each for each in model.features
        )
        return layers + [each for each in convolving if not isinstance(each, nn.ReLU)]
    if hasattr(model, "layer1"):
        stem = nn.Sequential(model.conv1, model.bn1, model.act1, model.maxpool)
        return [*layers, stem, *model.layer1, *model.layer2, *model.layer3, *model.layer4]
    return layers + [
        block for name, block in model.named_children() if name.startswith(("Conv2d", "Pool", "Mixed"))
    ]


def pretrained(architecture: str) -> Any:
    name = ARCHITECTURES[architecture].weights
    try:
        return timm.create_model(name, pretrained=True)
    except Exception as error:  # The hub's error types vary by release.
        raise EncoderError(f"cannot download the pretrained weights timm/{name}: {error}") from error


class Classifiers(nn.Module):
    """One network, or one for each ECOC column. They share the frozen layers, which would be equal anyway."""

    def __init__(self, backbone: Any, recipe: Recipe, networks: int, outputs: int) -> None:
        super().__init__()
        layers = layers_of(backbone)
        if recipe.frozen > len(layers):
            raise UsageError(f"{recipe.architecture} has only {len(layers)} layers to freeze")
        frozen = max(recipe.frozen, 1) if recipe.epochs else len(layers)
        self.trunk = nn.Sequential(*layers[:frozen]).requires_grad_(False)
        tail = nn.Sequential(*layers[frozen:], nn.AdaptiveAvgPool2d(1), nn.Flatten())
        width = backbone.num_features
        shared, own = (sum(each.numel() for each in part.parameters()) for part in (self.trunk, tail))
        if 4 * (shared + networks * (own + width * HIDDEN)) > MAX_ONNX_BYTES:
            raise UsageError(f"{networks} such networks would pass ONNX's limit of 2 GB; freeze more layers")
        self.tails = nn.ModuleList(copy.deepcopy(tail) for _ in range(networks))
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))
            for _ in range(networks)
        )

    def forward(self, pixels: Tensor) -> Tensor:
        """A logit for each class, or for each binary network."""
        shared = self.trunk(pixels)
        logits = [head(tail(shared)) for tail, head in zip(self.tails, self.heads, strict=True)]
        return torch.cat(logits, dim=1)


def to_onnx(classifiers: Classifiers, side: int) -> bytes:
    file = io.BytesIO()
    example = (torch.zeros(1, side, side, 3, dtype=torch.uint8),)
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its successor needs another package and is far slower.
        warnings.simplefilter("ignore")
        torch.onnx.export(classifiers.cpu().eval(), example, file, input_names=["pixels"], dynamo=False)  # type: ignore[arg-type]
    return file.getvalue()
