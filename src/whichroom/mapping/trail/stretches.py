"""Divide a path into stretches that each look like one room."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from whichroom.arrays import Floats, Integers
from whichroom.mapping.floor import Floor
from whichroom.mapping.regions import Regions
from whichroom.mapping.trail.trail import Trail

# In metres. A view is of the path ahead, as far as that runs straight, up to this.
LONGEST_SIGHT = 3.0
# It is credited to this many spots, spread over the further half of that.
CREDITED_SPOTS = 6
# How many times each spot's votes are averaged with its neighbours'.
SMOOTHING = 2
# No scene has less than this share of a spot's votes, which bounds what one spot can say against it.
LEAST_SHARE = 0.02
# Even a spot that no view shows has this much weight, for what the path's own shape says.
LEAST_WEIGHT = 0.05
# Two stretches are one room unless naming them apart gains this much log likelihood.
COST_OF_A_ROOM = 2.0


def spots_in_view(trail: Trail, floor: Floor) -> Integers:
    """(views, `CREDITED_SPOTS`)"""
    # A camera may be mounted off its robot's path.
    _, own_spots = trail.tree.query(floor.viewpoints)
    headings = np.array([each.heading for each in floor.sightings], float)
    has_heading = np.isfinite(headings)
    # No real camera points exactly one way throughout: that orientation is a placeholder.
    if len(set(headings[has_heading])) == 1:
        has_heading[:] = False
    ahead = trail.follow(trail.points[own_spots], np.nan_to_num(headings), LONGEST_SIGHT)
    last_steps = ((ahead >= 0).sum(axis=1) - 1) * has_heading
    steps = np.rint(last_steps[:, None] * np.linspace(0.5, 1, CREDITED_SPOTS)).astype(int)
    return np.take_along_axis(ahead, steps, axis=1)


def find_stretches(trail: Trail, votes: Floats, log_prior: Floats) -> Integers:
    """Each spot's stretch, from 0. `votes` and `log_prior` are (spots, scenes)."""
    graph = trail.graph(trail.links)
    neighbours = graph.sum(axis=1)[:, None]
    for _ in range(SMOOTHING):
        votes = graph @ votes / neighbours
    weights = votes.sum(axis=1, keepdims=True)
    fits = np.log(votes / (weights + 1e-9) + LEAST_SHARE) + log_prior

    scenes = fits.argmax(axis=1)
    alike = trail.links[scenes[trail.links[:, 0]] == scenes[trail.links[:, 1]]]
    count, pieces = connected_components(trail.graph(alike), directed=False)
    piece_fits = np.zeros((count, fits.shape[1]))
    np.add.at(piece_fits, pieces, fits * (weights + LEAST_WEIGHT))
    regions = _joined(piece_fits, np.unique(pieces[trail.links], axis=0).tolist())
    _, stretches = np.unique(regions[pieces], return_inverse=True)
    return stretches


def _joined(fits: Floats, borders: list[list[int]]) -> Integers:
    """Join neighbours, the most alike first, until every border is worth a room."""
    regions = Regions(len(fits))

    def gain(border: list[int]) -> float:
        one, other = map(regions.find, border)
        if one == other:
            return np.inf
        return float(fits[one].max() + fits[other].max() - (fits[one] + fits[other]).max())

    while cheap := sorted((border for border in borders if gain(border) < COST_OF_A_ROOM), key=gain):
        for border in cheap:
            if gain(border) < COST_OF_A_ROOM:
                one, other = map(regions.find, border)
                regions.join(one, other)
                fits[one] += fits[other]
    return regions.of_each_piece()
