"""An occupancy grid, and where its cells are."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whichroom.arrays import Floats, Integers
from whichroom.errors import UsageError
from whichroom.geometry import FARTHEST

FREE = 0
UNSEEN = 1
OCCUPIED = 2

# About 350 m square, at 5 cm.
MAX_CELLS = 50_000_000
# In metres. A coarser grid cannot show a doorway.
COARSEST = 0.5
# A finer one shows no more of the rooms, and only takes longer.
FINEST = 0.035
# In percent, as map_server has them.
FREE_BELOW = 25
OCCUPIED_FROM = 65


@dataclass(frozen=True, eq=False)
class Grid:
    cells: NDArray[np.uint8]
    """`FREE`, `UNSEEN` or `OCCUPIED`, by row and column. The first is at the origin."""
    resolution: float
    """In metres a cell."""
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The x and y of the first cell's outer corner, and the yaw of its row."""
    frame: str = "map"

    def __post_init__(self) -> None:
        check_size(*self.cells.shape)
        if not 1e-3 <= self.resolution <= COARSEST:
            raise UsageError(f"a grid's resolution is from 0.001 to {COARSEST} m, not {self.resolution}")
        if not all(abs(value) < FARTHEST for value in self.origin):
            raise UsageError(f"a grid's origin cannot be {list(self.origin)}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grid):
            return NotImplemented
        is_placed_alike = (self.resolution, self.origin) == (other.resolution, other.origin)
        return is_placed_alike and np.array_equal(self.cells, other.cells)

    @classmethod
    def of_message(cls, message: Any) -> "Grid":
        """From a `nav_msgs/OccupancyGrid`."""
        info = message.info
        check_size(info.height, info.width)
        if len(message.data) != info.height * info.width:
            raise UsageError(f"a grid of {info.width}×{info.height} cannot have {len(message.data)} cells")
        percent = np.asarray(message.data, np.int8).reshape(info.height, info.width)
        corner = info.origin.position
        turn = info.origin.orientation
        origin = (float(corner.x), float(corner.y), 2 * math.atan2(turn.z, turn.w))
        # The message has it in single precision.
        resolution = round(float(info.resolution), 7)
        return cls(states_of(percent), resolution, origin, message.header.frame_id.strip("/") or "map")

    def to_cells(self, points: Floats) -> Floats:
        """(x, y) → (column, row), with each cell's centre at whole numbers."""
        places: Floats = (points - self.origin[:2]) @ self._rotation / self.resolution - 0.5
        return places

    def to_points(self, places: Floats | Integers) -> Floats:
        """(column, row) → (x, y)"""
        points: Floats = (places + 0.5) * self.resolution @ self._rotation.T + self.origin[:2]
        return points

    def coarsened(self) -> "Grid":
        """No finer than `FINEST`. A cell is occupied if any part is, and else free if half are."""
        factor = math.ceil(FINEST / self.resolution)
        if factor == 1:
            return self
        padding = [(0, -side % factor) for side in self.cells.shape]
        padded = np.pad(self.cells, padding, constant_values=UNSEEN)
        blocks = padded.reshape(len(padded) // factor, factor, -1, factor)
        cells = np.where((blocks == FREE).mean(axis=(1, 3)) >= 0.5, FREE, UNSEEN).astype(np.uint8)
        cells[(blocks == OCCUPIED).any(axis=(1, 3))] = OCCUPIED
        return replace(self, cells=cells, resolution=factor * self.resolution)

    @property
    def _rotation(self) -> Floats:
        yaw = self.origin[2]
        return np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])


def states_of(percent: NDArray[Any]) -> NDArray[np.uint8]:
    """Anything outside 0 to 100 was never seen."""
    cells = np.full(percent.shape, UNSEEN, np.uint8)
    cells[(percent >= 0) & (percent <= FREE_BELOW)] = FREE
    cells[(percent >= OCCUPIED_FROM) & (percent <= 100)] = OCCUPIED
    return cells


def check_size(rows: int, columns: int) -> None:
    if not 0 < rows * columns <= MAX_CELLS:
        raise UsageError(f"a grid has from 1 to {MAX_CELLS:,} cells, not {columns:,}×{rows:,}")
