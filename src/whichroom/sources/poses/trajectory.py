"""Read a trajectory file: TUM's, EuRoC's or KITTI's."""

import math
import re
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whichroom.arrays import Floats
from whichroom.errors import UsageError
from whichroom.geometry import FARTHEST
from whichroom.textfiles import read_text

MAX_CHARACTERS = 200_000_000
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
# How many numbers a line has, in each layout.
TUM = 8
EUROC = 17
# 3×4 or 4×4, by rows, with no stamp.
MATRICES = (12, 16)
LAYOUTS = "8 numbers (time x y z qx qy qz qw), EuRoC's 17 or KITTI's 12"
# In characters. The rest of a line is not looked at, which bounds the time that one can take.
LONGEST_LINE = 10_000
# What TUM, EuRoC and `rostopic echo -p` call the eight columns.
HEADINGS = (
    r"t|.*(time|stamp).*",
    *(rf"(t|p|pos|.*position|p_rs_r)?[_. ]?{axis}" for axis in "xyz"),
    *(rf"(q|quat|.*orientation|q_rs)[_. ]?{axis}" for axis in "xyzw"),
)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Poses in the file's own order and units."""

    name: str
    stamps: Floats
    """All zero if the file has none."""
    points: Floats
    """NaN where tracking was lost."""
    orientations: Floats
    """Quaternions: x, y, z, w."""


def read_poses(path: Path) -> Trajectory:
    table = _read_table(path)
    if table.shape[1] in MATRICES:
        matrices = table[:, :12].reshape(-1, 3, 4)
        stamps: Floats = np.zeros(len(table))
        points = matrices[:, :, 3]
        orientations = _quaternions(matrices[:, :, :3], path)
    else:
        stamps = table[:, 0]
        points = table[:, 1:4]
        orientations = table[:, 4:8]
        if _are_unit(table[:, 1:5]) and not _are_unit(orientations) and orientations.any():
            raise UsageError(f"{path} seems to put the orientation before the position; expected {LAYOUTS}")
        if table.shape[1] == EUROC:
            orientations = np.roll(orientations, -1, axis=1)
    is_real = (np.abs(points) < FARTHEST).all(axis=1, keepdims=True)
    if not is_real.any():
        raise UsageError(f"{path} holds no poses")
    return Trajectory(str(path), stamps, np.where(is_real, points, np.nan), orientations)


def _read_table(path: Path) -> Floats:
    """The numbers. Columns that a header names are put in TUM's order, and the others left out."""
    columns: list[int] | None = None
    most_cells = LONGEST_LINE
    width = 0
    values = array("d")
    for number, line in enumerate(read_text(path, MAX_CHARACTERS).splitlines(), 1):
        cells = _cells(line.partition("#")[0])
        if not width and not _is_data(cells):
            names = _column_names(line)
            if found := _find_columns(names):
                columns, most_cells = found, len(names)
            continue
        if not any(cells):
            continue
        try:
            row = [float(cells[column]) for column in columns or range(len(cells))]
        except (ValueError, IndexError):
            row = []
        width = width or len(row)
        if len(row) != width or width not in (TUM, EUROC, *MATRICES) or len(cells) > most_cells:
            raise UsageError(f"{path}, line {number}: expected {LAYOUTS} on every line, not {line[:80]!r}")
        if width not in MATRICES and not abs(row[0]) < 1e20:
            raise UsageError(f"{path}, line {number}: {row[0]} is not a time")
        values.extend(row)
    if not width:
        raise UsageError(f"{path} holds no poses")
    table = np.array(values).reshape(-1, width)
    # So that no arithmetic on what a lost tracker wrote can overflow.
    table[~(np.abs(table) < 1e20)] = math.nan
    return table


def _cells(line: str) -> list[str]:
    """Empty cells keep their places, except at the end. A decimal comma gives a cell that is no number."""
    line = line[:LONGEST_LINE].strip().rstrip(",; ")
    is_spaced = re.search(r"\d\s+[-\d]", line)
    delimiter = next((mark for mark in ";," if mark in line and not is_spaced), None)
    return [cell.strip(' \t"') for cell in line.split(delimiter)]


def _column_names(header: str) -> list[str]:
    without_units = re.sub(r"\[[^]]{0,20}]|\([^)]{0,20}\)", "", header[:LONGEST_LINE].lower())
    return _cells(without_units.lstrip("#% "))


def _find_columns(names: list[str]) -> list[int] | None:
    found = [next((at for at, name in enumerate(names) if re.fullmatch(each, name)), -1) for each in HEADINGS]
    return None if -1 in found else found


def _is_data(cells: list[str]) -> bool:
    return bool(cells) and (_is_number(cells[0]) or sum(map(_is_number, cells)) > len(cells) / 2)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _are_unit(vectors: Floats) -> bool:
    return bool(np.mean(np.abs(np.linalg.norm(vectors, axis=1) - 1) < 0.02) > 0.5)


def _quaternions(rotations: Floats, path: Path) -> Floats:
    if not all(_are_unit(rotations[:, row]) for row in range(3)):
        raise UsageError(f"the lines of {path} are not rotation matrices; expected {LAYOUTS}")
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    # Each row is the quaternion times one of its own parts. The row of the largest part is the most exact.
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    ).transpose(2, 0, 1)
    largest = multiples.diagonal(axis1=1, axis2=2).argmax(axis=1)
    quaternions: Floats = multiples[np.arange(len(multiples)), largest]
    return quaternions
