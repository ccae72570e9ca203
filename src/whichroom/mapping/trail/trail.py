"""A floor's path as a graph of spots, and the straight lines that can be followed along it."""

import math

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from whichroom.arrays import Flags, Floats, Integers
from whichroom.mapping.floor import PATH_CELL
from whichroom.mapping.walls.raster import directions

# All in metres. Spots this close are neighbours. With a wall between them, they would be further apart.
NEIGHBOURING = 0.5
# A line keeps to the path while it is this close to a spot.
HALF_WIDTH = 0.35
# How far a spot's own straight stretch is followed, each way.
LONGEST_STRETCH = 6.0
# A branch leads at least this far off it.
SHORTEST_BRANCH = 1.0
# A corridor has branches at least this far apart.
BRANCH_SPACING = 2.0
# Where more than this share of a stretch has branches, the robot has swept an open floor.
MOST_BRANCHING = 0.7
BEARINGS = 48


class Trail:
    def __init__(self, points: Floats) -> None:
        self.points = points
        self.tree = KDTree(points)
        self.links: Integers = self.tree.query_pairs(NEIGHBOURING, output_type="ndarray")

    def graph(self, links: Integers) -> sparse.csr_array:
        """Both ways along each link, and from each spot to itself."""
        count = len(self.points)
        one_way = sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
        return sparse.csr_array(one_way + one_way.T + sparse.eye_array(count))

    def follow(self, starts: Floats, angles: Floats, limit: float) -> Integers:
        """For each line, the spot at each step along it; -1 from where it leaves the path."""
        steps = np.arange(0, limit + PATH_CELL / 2, PATH_CELL)
        spots = np.full((len(starts), len(steps)), -1, np.int32)
        going = np.arange(len(starts))
        for column, step in enumerate(steps):
            places = starts[going] + step * directions(angles[going])
            distances, nearest = self.tree.query(places, distance_upper_bound=HALF_WIDTH)
            is_on_path = np.isfinite(distances)
            going = going[is_on_path]
            spots[going, column] = nearest[is_on_path]
        return spots

    def thoroughfare(self) -> Flags:
        """The spots on a straight stretch from which the path branches off in several places."""
        spots = np.arange(len(self.points))
        bearings = np.linspace(0, math.tau, BEARINGS, endpoint=False)
        reaches = np.stack([self._reach(bearing) for bearing in bearings], axis=1)
        half = BEARINGS // 2
        along = (reaches[:, :half] + reaches[:, half:]).argmax(axis=1)
        sideways = [reaches[spots, (along + turn * BEARINGS // 4) % BEARINGS] for turn in (1, 3)]
        is_junction = np.max(sideways, axis=0) > SHORTEST_BRANCH

        ahead = self.follow(self.points, bearings[along], LONGEST_STRETCH)
        behind = self.follow(self.points, bearings[along + half], LONGEST_STRETCH)
        stretches = np.hstack([behind[:, :0:-1], ahead])
        junctions = (stretches >= 0) & is_junction[stretches]
        first = junctions.argmax(axis=1)
        last = junctions.shape[1] - 1 - junctions[:, ::-1].argmax(axis=1)
        are_apart = junctions.any(axis=1) & ((last - first) * PATH_CELL >= BRANCH_SPACING)
        is_narrow = junctions.sum(axis=1) < MOST_BRANCHING * (stretches >= 0).sum(axis=1)
        found: Flags = are_apart & is_narrow
        return found

    def _reach(self, bearing: float) -> Floats:
        """In metres from each spot."""
        spots = self.follow(self.points, np.full(len(self.points), bearing), LONGEST_STRETCH)
        reach: Floats = (spots[:, 1:] >= 0).sum(axis=1) * PATH_CELL
        return reach
