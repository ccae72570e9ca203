"""Train the door networks on doors/train."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from tools.data import boxes, save_arrays
from tools.fit.door_network import export, targets, train
from whichroom.encoder.image import shared_runner
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.objects.doors import WEIGHTS, DoorFinder

# Of the tokens, at each depth.
COMPONENTS = 64
DEPTHS = 3
# Averaged, as one alone varies much from seed to seed.
NETWORKS = 3
FOLDS = 3
# The share of photos without a door in which one may be reported.
FALSE_ALARMS = 0.08
# Of a photo with doors, and of one without.
VIEWS = (10, 3)
SPARING_VIEWS = (6, 2)
# As a share of the photo's side.
SMALLEST_CROP = 0.55
# A door counts if a crop keeps this share of it.
LEAST_VISIBLE = 0.25


class Crop(NamedTuple):
    """Sizes are fractions of the photo."""

    photo: int
    path: Path
    doors: np.ndarray
    corner: np.ndarray
    size: np.ndarray
    is_mirrored: bool
    is_whole: bool


def area(corners):
    return (corners[:, 2:] - corners[:, :2]).prod(axis=1)


def plan_crops(with_doors, without_doors):
    """Each photo whole, mirrored, and then cropped at random."""
    draw = np.random.default_rng(0)
    for photo, (path, found) in enumerate(boxes("doors/train").items()):
        doors = np.array([box for name, box in found if name == "door"]).reshape(-1, 4)
        for view in range(with_doors if len(doors) else without_doors):
            is_whole = view < 2
            size = np.ones(2) if is_whole else draw.uniform(SMALLEST_CROP, 1, 2)
            yield Crop(photo, path, doors, draw.uniform(0, 1 - size), size, view % 2 == 1, is_whole)


def doors_in(crop):
    moved = (crop.doors - np.tile(crop.corner, 2)) / np.tile(crop.size, 2)
    doors = moved.clip(0, 1)
    doors = doors[area(doors) > np.maximum(LEAST_VISIBLE * area(moved), 0.001)]
    if crop.is_mirrored:
        left, top, right, bottom = doors.T
        return np.stack([1 - right, top, 1 - left, bottom], axis=1)
    return doors


def tokens_of(encoder, crop):
    image = Image.open(crop.path).convert("RGB")
    box = (*crop.corner * image.size, *(crop.corner + crop.size) * image.size)
    pixels = np.asarray(image.resize((encoder.side, encoder.side), Image.BILINEAR, box=box))
    if crop.is_mirrored:
        pixels = pixels[:, ::-1].copy()
    return shared_runner(encoder).encode(pixels, threads=1).tokens.astype(np.float16)


def fit_projection(tokens):
    """Half-whitened principal components at each depth. So few photos cannot teach thousands of inputs."""
    sample = np.concatenate(tokens[::9]).astype(np.float32)
    projections = []
    centres = []
    for depth in np.split(sample, DEPTHS, axis=1):
        variances, axes = np.linalg.eigh(np.corrcoef(depth.T))
        projection = axes[:, -COMPONENTS:] / variances[-COMPONENTS:] ** 0.25 / depth.std(axis=0)[:, None]
        as_stored = projection.astype(np.float16).astype(np.float32)
        projections.append(as_stored)
        centres.append(depth.mean(axis=0) @ as_stored)
    return {"projection": np.stack(projections), "centre": np.concatenate(centres)}


def projected(tokens, projection):
    by_depth = np.stack(np.split(tokens.astype(np.float32), DEPTHS, axis=1))
    return np.concatenate(by_depth @ projection["projection"], axis=1) - projection["centre"]


def fit(encoder, sparing):
    torch.manual_seed(0)
    crops = list(plan_crops(*(SPARING_VIEWS if sparing else VIEWS)))
    tokens = list(ordered_map(partial(tokens_of, encoder), crops, usable_cores()))
    projection = fit_projection(tokens)
    features = torch.tensor(np.stack([projected(each, projection) for each in tokens]))
    wanted = [targets(doors_in(crop), encoder.grid) for crop in crops]
    central = torch.stack([each for each, _ in wanted])
    assigned = torch.stack([each for _, each in wanted])

    def ensemble(rows):
        networks = [
            train(encoder.grid, features[rows], central[rows], assigned[rows]) for _ in range(NETWORKS)
        ]
        return projection | export(networks)

    # The threshold comes from ensembles that never saw the photos it is set on.
    is_doorless = np.array([crop.is_whole and not len(doors_in(crop)) for crop in crops])
    alarms = []
    for fold in range(FOLDS):
        is_held_out = np.array([crop.photo % FOLDS == fold for crop in crops])
        finder = DoorFinder(encoder, ensemble(~is_held_out))
        for row in np.flatnonzero(is_held_out & is_doorless):
            _, scores = finder.propose(tokens[row])
            alarms.append(scores.max())
    midpoint = np.quantile(alarms, 1 - FALSE_ALARMS)
    print("threshold", midpoint)
    save_arrays(encoder.fitted(WEIGHTS), ensemble(slice(None)) | {"logistic": [10, midpoint]})
