"""The one frame type that every moving source gives."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from PIL import Image

from whichroom.errors import UsageError
from whichroom.geometry import Position
from whichroom.sources.grids.grid import Grid
from whichroom.sources.photos.decoding import Picture, read_named_photo
from whichroom.storage import File
from whichroom.taxonomy.position import Fix


@dataclass(frozen=True)
class Frame:
    """One picture of a moving camera. `Frame.of` makes one from any kind of picture."""

    time: float
    """In seconds."""
    read: Callable[[], Image.Image]
    """Decodes the picture, as RGB. Most frames are never looked at, so this waits until one is."""
    position: Position | None = None
    fix: Fix | None = None
    index: int | None = None
    """Set by a live source, which drops frames."""
    mounting: Position | None = None
    """Where the camera is on the body that `position` describes, and which way it points."""
    field_of_view: float | None = None
    """Horizontal, in degrees."""

    @classmethod
    def of(
        cls,
        picture: Picture,
        time: float,
        *,
        position: Position | Sequence[float] | None = None,
        fix: Fix | None = None,
        bgr: bool = False,
    ) -> "Frame":
        """A frame of your own camera.

        Args:
            picture: A path, a file's bytes, a PIL image or an array. It is read only if it is looked at.
            time: In seconds, from any start.
            position: A `Position`, (x, y) or (x, y, z), in metres. One that holds NaN counts as none.
            fix: The GPS fix, for a recognizer with sites.
            bgr: The array's channels are in OpenCV's order.
        """
        return cls(time, lambda: read_named_photo(picture, bgr).image, _position_of(position), fix)


@dataclass(frozen=True)
class Source:
    """A camera or a recording, for `Tracker.watch`."""

    frames: Iterable[Frame]
    live: bool = False
    """Answer each frame before asking for the next. A recording is read ahead, to use every core."""
    files: Sequence[File] = ()
    """Every file that it reads."""
    why_no_positions: str | None = None
    """Set where it is plain from the start that no frame will have a position."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it to end one of whichroom's own live sources."""
    read_grid: Callable[[], Grid] | None = None
    """Set if it holds an occupancy grid of its own."""


def _position_of(coordinates: Position | Sequence[float] | None) -> Position | None:
    if coordinates is None or isinstance(coordinates, Position):
        return coordinates
    try:
        numbers = [float(each) for each in coordinates]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (2, 3):
        raise UsageError(f"a position is (x, y) or (x, y, z), not {coordinates!r}")
    x, y, z = (*numbers, 0.0)[:3]
    return Position(x, y, z)
