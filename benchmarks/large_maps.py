"""How a map's time and memory grow, up to a 200 m square grid and an hour's drive."""

import itertools
import math
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import table, whole_process
from tools.data import pan, photos
from tools.plans import RESOLUTION, cells, invented_flat, write_grid
from whichroom import Frame, Position, Source, Tracker, build_map, draw_map
from whichroom.sources.grids.grid import FREE, OCCUPIED, Grid

# In metres: the grid's side. The drive's minutes go with its area.
SIDES = (50, 100, 200)
MINUTES_AT_200 = 60
SPEED = 0.5
RATE = 2


def campus(side):
    """Rows of flats whose corridors are joined at both ends; and the corners of a drive along them all."""
    states = np.full((cells(side), cells(side)), OCCUPIED, np.uint8)
    corners = []
    top = 0
    for seed in itertools.count():
        plan = invented_flat(seed, length=side - 4)
        height, width = plan.rooms.shape
        if top + height > len(states):
            break
        states[top : top + height, cells(1.5) : cells(1.5) + width] = plan.grid.cells
        corridor = top + np.flatnonzero((plan.rooms == 1).any(axis=1))
        states[corridor, 10:-10] = FREE
        ends = [(x, corridor.mean() * RESOLUTION) for x in (1.1, side - 1.1)]
        corners += ends[::-1] if seed % 2 else ends
        top += height
    states[10:top, 10:35] = FREE
    states[10:top, -35:-10] = FREE
    return Grid(states, RESOLUTION), corners


def poses(corners):
    for start, end in itertools.cycle(itertools.pairwise([*corners, *corners[-2::-1]])):
        yaw = math.atan2(end[1] - start[1], end[0] - start[0])
        for x, y in np.linspace(start, end, round(math.dist(start, end) / SPEED * RATE)).tolist():
            yield Position(x, y, 0, "map", (0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))


def map_the_campus(side, minutes, folder):
    grid, corners = campus(side)
    path = write_grid(grid, folder / "grid.yaml")
    del grid
    pictures = [view for photo in photos("home/train")[::20] for view in pan(photo, 6)]
    moments = zip(range(round(60 * minutes * RATE)), itertools.cycle(pictures), poses(corners), strict=False)
    frames = (Frame.of(picture, index / RATE, position=pose) for index, picture, pose in moments)
    tracks = Tracker(environment="home", objects=True).watch(Source(frames)) if minutes else ()
    room_map = build_map(tracks, grid=path)
    room_map.save(folder / "map.geojson", overwrite=True)
    draw_map(room_map, folder / "map.png")
    (folder / "rooms").write_text(str(len(room_map.rooms)))


def report():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.large_maps"]
        for side in SIDES:
            minutes = MINUTES_AT_200 * (side / 200) ** 2
            alone, driven = (whole_process(side, each, folder, command=command) for each in (0, minutes))
            rooms = Path(folder, "rooms").read_text()
            costs = (f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in (alone, driven))
            rows.append((f"{side} × {side} m", rooms, f"{minutes:g}", *costs))
    yield table(["grid", "rooms", "minutes of driving", "the grid alone", "with the drive"], rows)


if __name__ == "__main__":
    map_the_campus(int(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))
