"""Where the public photos are, for fitting, benchmarks and tests."""

import os
from pathlib import Path

import numpy as np

from whichroom.encoder.cache import cached
from whichroom.encoder.image import recipe_id, shared_encoder, to_pixels
from whichroom.parallel import ordered_map, usable_cores
from whichroom.sources.photos import read_photo

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("WHICHROOM_DATA", ROOT.parent / "shared" / "data"))
PHOTO_SETS = ("rooms5", "home", "school", "mall")


def photos(folder):
    return sorted((DATA / folder).rglob("*.jpg"))


def scene_list(photo_set):
    return (DATA / photo_set / "scenes.txt").read_text().split()


def encoded(folder):
    """The folder's photos and their vectors. Kept in the cache, as several commands need them."""
    paths = photos(folder)

    def encode(path):
        return shared_encoder().encode(to_pixels(read_photo(path).image), threads=1)

    def write(target):
        with target.open("wb") as file:
            np.save(file, np.stack(list(ordered_map(encode, paths, usable_cores()))))

    return paths, np.load(cached(f"fitting/{recipe_id()}/{folder}.npy", write))
