"""Collect one visit's tracks. Memory grows with the ground covered, not with time."""

import logging
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats
from whichroom.errors import UsageError
from whichroom.geometry import Point, Position, compose, rotate
from whichroom.mapping.floor import PATH_CELL, VIEW_CELL, Axis, Sighting, Spot, to_plane
from whichroom.mapping.headings import BODY, OPTICAL, forward_axis, heading_of
from whichroom.mapping.path import Resets, Stepper
from whichroom.recognition.objects.lens import TYPICAL_FIELD_OF_VIEW
from whichroom.recognition.request import Request
from whichroom.taxonomy.catalogue import UNKNOWN, Scene, kind_of
from whichroom.tracking.sight import Sight
from whichroom.tracking.track import Track

# A scene that was seen for fewer seconds is no room.
SHORTEST_STAY = 1.0
# A map is incomplete if it misses this share of the time in rooms.
MOST_UNPLACED = 0.2
# Or if it misses a scene that was seen for this many seconds.
NOTICEABLE_STAY = 2.0
# In metres. The camera is taken to have gone straight between two frames that are closer than this.
LONGEST_STRIDE = 2.5
# How many of a view's likeliest scenes are kept.
KEPT_SCENES = 10
# Each part of a view's axes is rounded to this, which tells views about 20° apart.
AXIS_ROUNDING = 1 / 3

log = logging.getLogger(__name__)


@dataclass
class _Cell:
    point: Point
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """For each of the tracker's answers here."""
    confidence: float = 0.0


class _View(NamedTuple):
    camera: Position
    move: Point
    """The step that led to it."""
    sight: Sight
    weight: float


class Visit(NamedTuple):
    """A survey, seen from above."""

    path: list[Spot]
    sightings: list[Sighting]


class Survey:
    """`build_map` describes the arguments."""

    def __init__(self, resets: Resets = "refuse", field_of_view: float | None = None) -> None:
        self._stepper = Stepper(resets)
        self._field_of_view = Request(field_of_view=field_of_view).field_of_view
        # Both by coordinate frame.
        self._cells: dict[str, dict[tuple[int, ...], _Cell]] = defaultdict(dict)
        self._views: dict[str, dict[tuple[int, ...], _View]] = defaultdict(dict)
        self._seen: dict[str, float] = defaultdict(float)
        self._last: Position | None = None
        self._candidates: tuple[Scene, ...] = ()
        self.encoders: set[str] = set()
        self.kinds: dict[str, str] = {}
        """The kind of each scene that was a candidate."""

    @property
    def frames(self) -> list[str]:
        """Where most ground was covered comes first. Until localisation starts, poses are in another."""
        return sorted(self._cells, key=lambda frame: -len(self._cells[frame]))

    @property
    def is_empty(self) -> bool:
        return not self.encoders

    def points(self, frame: str) -> Floats:
        return np.array([cell.point for cell in self._cells[frame].values()])

    def add(self, track: Track) -> None:
        seconds, position = self._stepper.step(track)
        self.encoders.add(track.encoder)
        self._seen[track.scene] += seconds
        last = self._last
        self._last = position
        if position is None:
            return
        if last is None or last.frame != position.frame:
            last = position
        self._walk(last, position)
        cell = self._cell_at(position.frame, position.point)
        if not cell.seconds:
            cell.point = position.point
        cell.seconds[track.scene] += seconds
        cell.confidence = float(track.confidence)
        if track.sight:
            self._look(last, position, track.sight)

    def check_complete(self, frame: str) -> None:
        seen = {scene: seconds for scene, seconds in self._seen.items() if scene != UNKNOWN}
        placed = dict.fromkeys(seen, 0.0)
        for cell in self._cells[frame].values():
            for scene in cell.seconds.keys() - {UNKNOWN}:
                placed[scene] += cell.seconds[scene]
        total = sum(seen.values())
        unplaced = total - sum(placed.values())
        lost = [scene for scene in seen if seen[scene] >= NOTICEABLE_STAY and placed[scene] < SHORTEST_STAY]
        if lost or unplaced > max(MOST_UNPLACED * total, NOTICEABLE_STAY):
            worst = lost or [max(seen, key=lambda scene: seen[scene] - placed[scene])]
            raise UsageError(
                f"the positions are missing, frozen or in another frame for {unplaced:.0f} of {total:.0f} s, "
                f"so the map would miss {', '.join(worst)}; --partial maps the rest"
            )
        if unplaced > NOTICEABLE_STAY:
            log.warning("The map leaves out %.0f of %.0f s, which have no position.", unplaced, total)

    def visit(self, frame: str, up: Axis) -> Visit:
        cells = self._cells.get(frame, {}).values()
        path = [Spot(*_rounded(cell.point, up), round(sum(cell.seconds.values()), 3)) for cell in cells]
        if self._views:
            return Visit(path, self._sightings(frame, up))
        # Tracks that a program made for itself have only their answers.
        return Visit(path, [self._answer_at(cell, up) for cell in cells if cell.seconds])

    def _cell_at(self, frame: str, point: Point) -> _Cell:
        key = tuple(round(value / PATH_CELL) for value in point)
        return self._cells[frame].setdefault(key, _Cell(point))

    def _walk(self, start: Position, end: Position) -> None:
        """Fill in the path between two frames."""
        stride = math.dist(start.point, end.point)
        if PATH_CELL < stride < LONGEST_STRIDE:
            between = np.linspace(start.point, end.point, math.ceil(stride / PATH_CELL) + 1)[1:-1]
            for x, y, z in between.tolist():
                self._cell_at(end.frame, (x, y, z))

    def _look(self, last: Position, body: Position, sight: Sight) -> None:
        """Keep the clearest view from each viewpoint, so that a long stand weighs no more than a glance."""
        if sight.scenes is not self._candidates:
            self._candidates = sight.scenes
            self.kinds |= {scene.id: scene.family for scene in sight.scenes}
        camera = body
        if sight.mounting and body.orientation:
            # At its body's height, as a camera on a mast may be nearer to the floor above.
            camera = compose(body, sight.mounting)._replace(z=body.z)
        key = [round(value / VIEW_CELL) for value in camera.point]
        if camera.orientation:
            axes = (*rotate(camera.orientation, BODY), *rotate(camera.orientation, OPTICAL))
            key += [round(part / AXIS_ROUNDING) for part in axes]
        weight = sight.presence * float(sight.probabilities.max()) ** 2
        views = self._views[body.frame]
        known = views.get(tuple(key))
        if known is None or weight > known.weight:
            move = body.x - last.x, body.y - last.y, body.z - last.z
            views[tuple(key)] = _View(camera, move, sight, weight)

    def _sightings(self, frame: str, up: Axis) -> list[Sighting]:
        # The clearest last, as a later sighting replaces an earlier one.
        views = sorted(self._views[frame].values(), key=lambda view: view.weight)
        orientations = [view.camera.orientation for view in views if view.camera.orientation]
        moves = [view.move for view in views if view.camera.orientation]
        forward = forward_axis(orientations, moves, up, is_ros=bool(frame)) if orientations else BODY
        return [
            Sighting(
                *_rounded(camera.point, up),
                heading=heading_of(camera.orientation, forward, up) if camera.orientation else None,
                field_of_view=round(self._field_of_view or sight.field_of_view or TYPICAL_FIELD_OF_VIEW, 1),
                weight=round(weight, 3),
                scenes=_likeliest(sight),
                objects={name: round(score, 2) for name, score in sight.objects.items()},
            )
            for camera, _, sight, weight in views
        ]

    def _answer_at(self, cell: _Cell, up: Axis) -> Sighting:
        scene = max(cell.seconds, key=lambda each: cell.seconds[each])
        point = _rounded(cell.point, up)
        if scene == UNKNOWN:
            return Sighting(*point, None, TYPICAL_FIELD_OF_VIEW, 0.0, {}, {})
        self.kinds[scene] = kind_of(scene)
        return Sighting(*point, None, TYPICAL_FIELD_OF_VIEW, round(cell.confidence, 3), {scene: 1.0}, {})


def _rounded(point: Point, up: Axis) -> Point:
    x, y, height = to_plane(point, up)
    return round(x, 3), round(y, 3), round(height, 3)


def _likeliest(sight: Sight) -> dict[str, float]:
    order = np.argsort(-sight.probabilities)[:KEPT_SCENES]
    rounded = {sight.scenes[index].id: round(float(sight.probabilities[index]), 4) for index in order}
    return {scene: probability for scene, probability in rounded.items() if probability}
