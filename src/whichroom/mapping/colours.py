"""A colour for each kind of room, for plans and for RViz."""

import itertools
from collections.abc import Iterable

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
# These two stay in the background.
PLAIN = {UNKNOWN: "#dfe3e8", CORRIDOR: "#f1ead9"}


def colours_of(rooms: Iterable[Room]) -> dict[str, str]:
    """By kind."""
    kinds = sorted({room.kind for room in rooms} - PLAIN.keys())
    return PLAIN | dict(zip(kinds, itertools.cycle(TINTS)))
