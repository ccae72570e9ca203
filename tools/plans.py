"""Invented floor plans with known rooms and doors, and what a lidar would make of any plan."""

from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from whichroom.sources.grids.grid import FREE, OCCUPIED, UNSEEN, Grid
from whichroom.sources.grids.opening import open_grid

RESOLUTION = 0.05
# Bormann et al. count no smaller area, in cells, as a room.
SMALLEST_ROOM = 100


class Plan(NamedTuple):
    grid: Grid
    rooms: np.ndarray
    """Each cell's true room, from 1; 0 where there is none."""


def cells(metres):
    return round(metres / RESOLUTION)


def invented_flat(seed, length=14.0):
    """Furnished rooms either side of a corridor. Widths of corridor, walls and doors vary with the seed."""
    draw = np.random.default_rng(seed)

    def size(low, high):
        return cells(draw.uniform(low, high))

    wall = size(0.1, 0.3)
    corridor = size(1.0, 2.2)
    halves = []
    count = 1
    for _ in range(2):
        depth = size(3.0, 5.0)
        rooms = np.zeros((wall + depth + wall, cells(length)), np.int32)
        free = np.zeros(rooms.shape, bool)
        left = wall
        while (room_left := rooms.shape[1] - wall - left) > 0:
            width = size(2.0, 5.0)
            width = room_left if room_left - width < cells(2.2) else width
            count += 1
            inside = np.s_[wall : wall + depth, left : left + width]
            rooms[inside] = count
            free[inside] = ~_furniture(draw, depth, width)
            door = size(0.7, min(1.1, 0.85 * corridor * RESOLUTION))
            jamb = left + draw.integers(0, width - door)
            free[:wall, jamb : jamb + door] = True
            left += width + wall
        halves.append((rooms * free, free))
    hall = np.zeros((corridor, cells(length)), np.int32)
    hall[:, wall:-wall] = 1
    (south_rooms, south_free), (north_rooms, north_free) = halves
    rooms = np.pad(np.vstack([south_rooms[::-1], hall, north_rooms]), 10)
    free = np.pad(np.vstack([south_free[::-1], hall > 0, north_free]), 10)
    return Plan(Grid(np.where(free, FREE, OCCUPIED).astype(np.uint8), RESOLUTION), rooms)


def _furniture(draw, depth, width):
    """A bed or counter against a side wall, or an island, and some legs. The door's wall stays clear."""
    taken = np.zeros((depth, width), bool)
    along = cells(draw.uniform(0.6, 1.6))
    out = min(cells(draw.uniform(0.6, 2.0)), width - cells(0.8))
    start = draw.integers(cells(1.2), depth - along + 1)
    left = draw.choice([0, width - out, (width - out) // 2 if width - out > cells(1.4) else 0])
    taken[start : start + along, left : left + out] = True
    for _ in range(6):
        row = draw.integers(cells(1.0), depth)
        column = draw.integers(0, width)
        taken[row : row + 2, column : column + 2] = True
    return taken


def scanned(plan, seed, reach=8.0, square_metres_a_scan=3.0):
    """The plan turned at random, and mapped by a noisy lidar from scattered spots. Parts stay unseen."""
    draw = np.random.default_rng(seed)
    angle = draw.uniform(0, 90)
    free = ndimage.rotate((plan.grid.cells == FREE).astype(np.float32), angle, order=1) > 0.75
    rooms = ndimage.rotate(plan.rooms, angle, order=0)
    spots = np.argwhere(ndimage.binary_erosion(free, iterations=cells(0.3)))
    scans = round(free.sum() * RESOLUTION**2 / square_metres_a_scan)
    passes = np.zeros(free.shape, np.int32)
    hits = np.zeros(free.shape, np.int32)
    steps = np.arange(0, cells(reach), 0.7)
    for spot in draw.choice(spots, scans):
        bearings = np.radians(np.arange(360) + draw.uniform())
        rays = np.stack([np.sin(bearings), np.cos(bearings)])[..., None] * steps
        is_open = free[_cells_at(spot[:, None, None] + rays, free.shape)]
        ranges = np.where(is_open.all(axis=1), np.inf, is_open.argmin(axis=1))
        # The pose is a little off, and so is each range.
        ranges = np.rint(ranges + draw.normal(0, 0.7, 360))[:, None]
        rows, columns = _cells_at((spot + draw.normal(0, 0.4, 2))[:, None, None] + rays, free.shape)
        for counts, chosen in (
            (passes, np.arange(len(steps)) < ranges),
            (hits, np.arange(len(steps)) == ranges),
        ):
            counts[rows[chosen], columns[chosen]] += 1
    states = np.where(passes > 0, FREE, UNSEEN).astype(np.uint8)
    states[hits > 0.25 * (hits + passes)] = OCCUPIED
    return Plan(Grid(states, RESOLUTION), rooms * (states == FREE))


def _cells_at(places, shape):
    return tuple(
        np.rint(along).astype(int).clip(0, side - 1) for along, side in zip(places, shape, strict=True)
    )


def write_grid(grid, path):
    """As map_saver does."""
    greys = np.zeros(3, np.uint8)
    greys[[FREE, UNSEEN, OCCUPIED]] = 254, 205, 0
    Image.fromarray(greys[grid.cells[::-1]]).save(path.with_suffix(".pgm"))
    path.write_text(
        f"image: {path.stem}.pgm\nmode: trinary\nresolution: {grid.resolution}\norigin: {list(grid.origin)}\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"
    )
    return path


def segments_of(room_map, grid):
    """The map's outlines, drawn on the grid's free cells."""
    segments = np.zeros(grid.cells.shape, np.int32)
    cells = np.argwhere(grid.cells == FREE)
    x, y = grid.to_points(cells[:, ::-1]).T
    for number, room in enumerate(room_map.rooms, 1):
        left, bottom, right, top = room.shape.bounds
        near = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
        inside = near[shapely.intersects_xy(room.shape, x[near], y[near])]
        segments[tuple(cells[inside].T)] = number
    return segments


def published_plan(yaml_path):
    """One of Bormann et al.'s, whose twin picture has the doors closed."""
    closed = np.asarray(Image.open(yaml_path.with_name(f"{yaml_path.stem}-rooms.png")).convert("L"))[::-1]
    rooms, _ = ndimage.label(closed > 250)
    rooms[np.bincount(rooms.ravel())[rooms] <= SMALLEST_ROOM] = 0
    grid = open_grid(yaml_path)[0]
    # That picture has no furniture.
    return Plan(grid, rooms * (grid.cells == FREE))


def recall_and_precision(rooms, segments):
    """Bormann et al.'s: the mean share of a true room in its best segment, and the reverse."""
    overlap = np.zeros((rooms.max() + 1, segments.max() + 1))
    np.add.at(overlap, (rooms, segments), 1)
    room_sizes = overlap[1:].sum(axis=1)
    segment_sizes = overlap[:, 1:].sum(axis=0)
    shared = overlap[1:, 1:]
    recalls = shared.max(axis=1)[room_sizes > SMALLEST_ROOM] / room_sizes[room_sizes > SMALLEST_ROOM]
    precisions = shared.max(axis=0)[segment_sizes > 0] / segment_sizes[segment_sizes > 0]
    return recalls.mean(), precisions.mean()
