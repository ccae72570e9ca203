"""The encoders. Another one is an entry here, and a run of `python -m tools.fit NAME`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from whichroom.encoder.checkpoint import Checkpoint, Span
from whichroom.encoder.thresholds import Thresholds
from whichroom.errors import UsageError

# A patch's side in pixels, in every encoder.
PATCH = 16


@dataclass(frozen=True)
class Encoder:
    name: str
    checkpoint: Checkpoint
    side: int
    """Pictures are squeezed to a square of this many pixels."""
    width: int
    """The length of its vectors."""
    heads: int
    blocks: int
    edge_blocks: tuple[int, ...]
    """The blocks whose tokens still know where edges are, which the last one has mostly given up."""
    float_layers: tuple[str, ...] = ()
    """The MLPs that stay in float32 in the int8 graph, because later blocks magnify their errors."""
    smaller: "Encoder | None" = None
    """The encoder that makes the quick pass for this one. By default it makes its own."""

    @property
    def grid(self) -> int:
        """How many patches a picture has, across and down."""
        return self.side // PATCH

    @property
    def quick(self) -> "Encoder":
        """The encoder that makes the quick pass."""
        return self.smaller or self

    def fitted(self, name: str) -> Path:
        """One of the files that `tools/fit` makes for this encoder."""
        return Path(__file__).parent / "fitted" / self.name / name

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds(**json.loads(self.fitted("thresholds.json").read_text()))


_WEIGHTS = "model.safetensors"
_TOKENIZER = Span(
    file="tokenizer.json",
    start=0,
    size=34_363_039,
    sha256="cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
)

BASE = Encoder(
    name="base",
    checkpoint=Checkpoint(
        repository="google/siglip2-base-patch16-224",
        revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        header=Span(
            file=_WEIGHTS,
            start=0,
            size=49_024,
            sha256="167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777",
        ),
        vision=Span(
            file=_WEIGHTS,
            start=1_129_264_008,
            size=371_536_896,
            sha256="18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
        ),
        text=Span(
            file=_WEIGHTS,
            start=49_032,
            size=1_129_214_976,
            sha256="3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a",
        ),
        tokenizer=_TOKENIZER,
    ),
    side=224,
    width=768,
    heads=12,
    blocks=12,
    edge_blocks=(4, 7),
)

LARGE = Encoder(
    name="large",
    checkpoint=Checkpoint(
        repository="google/siglip2-large-patch16-256",
        revision="787800c8990e6f058423089178e718139608408c",
        header=Span(
            file=_WEIGHTS,
            start=0,
            size=97_216,
            sha256="6281568bfe07d6f441c4791ee5417bd8ec30ab3e714d285771e003c845300d98",
        ),
        vision=Span(
            file=_WEIGHTS,
            start=2_262_379_464,
            size=1_263_824_896,
            sha256="cc5864747010ad88a793d3228d9ac093ca163f77e7ad66b5c94830bfe15a63da",
        ),
        text=Span(
            file=_WEIGHTS,
            start=97_224,
            size=2_262_282_240,
            sha256="9dbd240ba88c41724408d1d7355db93edccff5c25b797d8b5934eee3e9cf6f92",
        ),
        tokenizer=_TOKENIZER,
    ),
    side=256,
    width=1024,
    heads=16,
    blocks=24,
    edge_blocks=(9, 15),
    float_layers=("encoder.layers.0.mlp",),
    smaller=BASE,
)

ENCODERS = {encoder.name: encoder for encoder in (BASE, LARGE)}
DEFAULT_ENCODER = BASE


def choose_encoder(name: str) -> Encoder:
    encoder = ENCODERS.get(str(name).strip().lower())
    if encoder is None:
        raise UsageError(f"no encoder {name!r}; the encoders are {', '.join(ENCODERS)}")
    return encoder
