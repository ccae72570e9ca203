"""Follow each view through the grid, to the floor that it looks at."""

import numpy as np

from whichroom.arrays import Floats
from whichroom.mapping.floor import Floor
from whichroom.mapping.naming import Credit, credits_by_room
from whichroom.mapping.walls.basins import Labels
from whichroom.mapping.walls.raster import directions, ray_lengths, values_at
from whichroom.sources.grids.grid import Grid

# Across each picture.
RAYS = 15
# In metres. In a hall, a picture is of what lies within this.
LONGEST_SIGHT = 8.0
# A wall that is nearer than this fills the picture, which then says that much less.
ROOMY_SIGHT = 2.0
# Most of the floor in a picture lies about this near, however far the room goes on.
FLOOR_IN_VIEW = 2.0
# A room that fills less of a picture is not what the picture is of.
LEAST_SHARE = 0.5


class SightLines:
    def __init__(self, floor: Floor, labels: Labels, grid: Grid) -> None:
        sightings = floor.sightings
        starts = grid.to_cells(floor.viewpoints[:, None])
        has_heading = np.array([each.heading is not None for each in sightings], bool)[:, None]
        headings = np.array([each.heading or 0 for each in sightings])[:, None]
        half_views = np.radians([each.field_of_view / 2 for each in sightings])[:, None]
        angles = headings - grid.origin[2] + half_views * np.linspace(-1, 1, RAYS)
        # A view with no heading is of where it stands.
        lengths = ray_lengths(labels, starts, angles, LONGEST_SIGHT / grid.resolution) * has_heading
        self._ends = starts + lengths[..., None] * directions(angles)
        self._worth = np.where(has_heading, np.minimum(lengths * grid.resolution / ROOMY_SIGHT, 1), 1)
        middles = np.minimum(lengths / 2, FLOOR_IN_VIEW / grid.resolution)
        self.targets: Floats = (starts + middles[..., None] * directions(angles)).mean(axis=1)
        """The (column, row) of the middle of the floor that each view shows."""

    def credits(self, labels: Labels) -> list[Credit]:
        """For each room, from label 1."""
        credits = credits_by_room(values_at(labels, self._ends) - 1, self._worth, int(labels.max()))
        return [_weighed(credit) for credit in credits]


def _weighed(credit: Credit) -> Credit:
    kept = credit.only(credit.shares >= LEAST_SHARE)
    return kept._replace(weights=kept.shares * kept.weights)
