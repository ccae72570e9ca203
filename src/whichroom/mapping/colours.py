"""A colour for each kind of room, for plans and for RViz."""

import itertools
from collections.abc import Sequence

from whichroom.mapping.naming import CORRIDOR
from whichroom.mapping.room import Room
from whichroom.taxonomy.catalogue import UNKNOWN

TINTS = (
    "#8db8e8",
    "#f5b971",
    "#94d2a5",
    "#ee9b9b",
    "#bfa6e0",
    "#7fd1d1",
    "#f0dd7a",
    "#f0a9d0",
    "#c2d37e",
    "#d1ab8f",
)
# These stay in the background. Unknown rooms take turns, so that they can be told apart.
CORRIDOR_TINT = "#f1ead9"
UNKNOWN_TINTS = ("#dfe3e8", "#cbd8e6", "#d5e2d6", "#e4d9e3", "#e6ddd2", "#cfe2e3", "#d6d5e8")


def colours_of(rooms: Sequence[Room]) -> dict[str, str]:
    """By id."""
    kinds = sorted({room.kind for room in rooms} - {UNKNOWN, CORRIDOR})
    by_kind = {CORRIDOR: CORRIDOR_TINT, **dict(zip(kinds, itertools.cycle(TINTS)))}
    unknown_tints = itertools.cycle(UNKNOWN_TINTS)
    return {room.id: by_kind.get(room.kind) or next(unknown_tints) for room in rooms}
