"""Read map_server's YAML file and its picture."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from whichroom.errors import SourceError, UsageError
from whichroom.sources.grids.grid import FREE, OCCUPIED, UNSEEN, Grid, check_size, states_of
from whichroom.textfiles import read_text

MAX_CHARACTERS = 20_000
MODES = ("trinary", "scale", "raw")
# What map_saver writes for a cell that was never seen.
UNSEEN_GREY = 205
SWITCHES = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


class Description(NamedTuple):
    image: Path
    resolution: float
    origin: tuple[float, float, float]
    negate: bool
    occupied_thresh: float
    free_thresh: float
    mode: str


def read_map_server(path: Path) -> tuple[Grid, Path]:
    """The grid, and the path of its picture."""
    description = _read_description(path)
    try:
        with Image.open(description.image) as picture:
            check_size(picture.height, picture.width)
            cells = _cells_of(picture, description)
    except UsageError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SourceError(f"cannot read {description.image}, the picture of {path}: {reason}") from error
    # The picture's top row has the highest y.
    return Grid(cells[::-1].copy(), description.resolution, description.origin), description.image


def _read_description(path: Path) -> Description:
    fields = _read_fields(path)

    def text(key: str, default: str | None = None) -> str:
        value = fields.get(key) or default
        if not isinstance(value, str):
            raise UsageError(f"{path} needs one value for `{key}`")
        return value

    def number(key: str, value: Any) -> float:
        try:
            return float(value)
        except (TypeError, ValueError):
            raise UsageError(f"{path}: `{key}` takes numbers, with a point for decimals") from None

    image = path.parent / Path(text("image").replace("\\", "/"))
    if not os.path.exists(image):
        # map_saver writes the path that the picture had on the robot.
        beside = path.parent / image.name
        image = beside if os.path.exists(beside) else image
    origin = fields.get("origin")
    if not isinstance(origin, list) or len(origin) != 3:
        raise UsageError(f"{path} needs `origin: [x, y, yaw]`")
    x, y, yaw = (number("origin", value) for value in origin)
    mode = text("mode", "trinary").lower()
    if mode not in MODES:
        raise UsageError(f"{path}: `mode` is one of {', '.join(MODES)}, not {mode!r}")
    negate = SWITCHES.get(text("negate", "0").lower())
    if negate is None:
        raise UsageError(f"{path}: `negate` is 0 or 1")
    occupied = number("occupied_thresh", text("occupied_thresh", "0.65"))
    free = number("free_thresh", text("free_thresh", "0.196"))
    if not 0 <= free <= occupied <= 1:
        raise UsageError(f"{path}: `free_thresh` and then `occupied_thresh` must lie between 0 and 1")
    return Description(
        image, number("resolution", text("resolution")), (x, y, yaw), negate, occupied, free, mode
    )


def _read_fields(path: Path) -> dict[str, Any]:
    import yaml

    try:
        # This loader keeps every value as text, so a picture called `001` or `no` keeps its name.
        document = yaml.load(read_text(path, MAX_CHARACTERS).expandtabs(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{path} is not a map_server YAML file: {' '.join(str(error).split())}") from error
    if not isinstance(document, dict):
        raise UsageError(f"{path} is not a map_server YAML file: it has no `image`")
    return {str(key).strip().lower(): value for key, value in document.items()}


def _cells_of(picture: Image.Image, description: Description) -> NDArray[np.uint8]:
    is_deep = picture.mode.startswith("I")
    greys = (np.asarray(picture) >> 8).astype(np.uint8) if is_deep else np.asarray(picture.convert("L"))
    cells: NDArray[np.uint8] = _state_by_grey(description)[greys]
    if picture.has_transparency_data and not is_deep:
        cells[np.asarray(picture.convert("RGBA").getchannel("A")) < 255] = UNSEEN
    return cells


def _state_by_grey(description: Description) -> NDArray[np.uint8]:
    greys = np.arange(256)
    if description.mode == "raw":
        return states_of(greys)
    occupancy = (greys if description.negate else 255 - greys) / 255
    states = np.full(256, UNSEEN, np.uint8)
    states[occupancy <= description.free_thresh] = FREE
    states[occupancy >= description.occupied_thresh] = OCCUPIED
    if description.mode == "trinary" and not description.negate:
        # Nav2 saves a `free_thresh` of 0.25, by which all that it never saw would be free.
        states[UNSEEN_GREY] = UNSEEN
    return states
