"""The one frame type that every moving source gives."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from PIL import Image

from whichroom.geometry import Position
from whichroom.storage import File
from whichroom.taxonomy.position import Fix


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


@dataclass(frozen=True)
class Source:
    frames: Iterator[Frame]
    live: bool
    files: Sequence[File] = ()
    """Every file that it reads."""
    why_no_positions: str | None = None
    """Set where it is plain from the start that no frame will have a position."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it to end a live source."""
