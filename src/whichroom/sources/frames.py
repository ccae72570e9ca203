"""The one frame type that every moving source gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from whichroom.taxonomy.position import Fix


class Position(NamedTuple):
    """In metres."""

    x: float
    y: float
    z: float = 0.0
    frame: str = ""
    """The name of its coordinate frame, if it has one."""


@dataclass(frozen=True)
class Frame:
    time: float
    """In seconds."""
    read: Callable[[], Image.Image]
    """Decodes the picture. Most frames are never looked at, so this waits until one is."""
    position: Position | None = None
    fix: Fix | None = None
    index: int | None = None
    """Set by a live source, which drops frames."""
