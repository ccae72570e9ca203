"""Where the public photos are, for fitting, benchmarks and tests."""

import csv
import io
import os
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageEnhance

from whichroom.encoder.cache import cached, remove_stale
from whichroom.encoder.graph_files import graph_id
from whichroom.encoder.image import ImageRunner, shared_runner, to_pixels
from whichroom.encoder.layers import Layers
from whichroom.encoder.towers import vision_graph
from whichroom.parallel import ordered_map, usable_cores
from whichroom.sources.photos.decoding import read_photo

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("WHICHROOM_DATA", ROOT.parent / "shared" / "data"))
PHOTO_SETS = ("rooms5", "home", "school", "mall")
# walk → its environment, and the scene throughout
WALKS = {
    "kitchen.mp4": ("home", "kitchen"),
    "corridor": ("school", "corridor"),
    "nao-canteen": ("school", "cafeteria"),
}


def photos(folder):
    return sorted((DATA / folder).rglob("*.jpg"))


def scene_list(photo_set):
    return (DATA / photo_set / "scenes.txt").read_text().split()


def full_pass(encoder, image):
    return shared_runner(encoder).encode(to_pixels(image, encoder.side), threads=1)


def kept(encoder, name, make):
    """The array that `make` gives, from the cache after the first time."""

    def write(target):
        remove_stale(f"{folder}/*", graph_id(encoder))
        with target.open("wb") as file:
            np.save(file, make())

    folder = f"{encoder.checkpoint.cache_name}/fitting"
    return np.load(cached(f"{folder}/{graph_id(encoder)}/{name}.npy", write))


def encoded(encoder, folder, every=1):
    """The folder's photos, or one in `every`, and their vectors by the full pass."""
    paths = photos(folder)[::every]

    def encode(path):
        return full_pass(encoder, read_photo(path).image).vector

    return paths, kept(encoder, f"{folder}-{every}", lambda: list(ordered_map(encode, paths, usable_cores())))


@cache
def float_runner(encoder):
    graph = vision_graph(Layers(encoder))
    return ImageRunner(encoder, graphs={"vision": graph.model.SerializeToString()})


def boxes(folder):
    """For each photo, its (name, [x0, y0, x1, y1]) pairs."""
    found = {path: [] for path in photos(folder)}
    with (DATA / folder / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            found[DATA / folder / row["file"]].append(
                (row["name"], [float(row[key]) for key in ("x0", "y0", "x1", "y1")])
            )
    return found


def patches_of(encoder, path):
    return shared_runner(encoder).patch_vectors(full_pass(encoder, read_photo(path).image).tokens)


def save_arrays(target, arrays):
    np.savez(target, **{name: np.asarray(array, np.float16) for name, array in arrays.items()})


def walk_pictures(name, every=10):
    """Every frame of a folder, or some of a video's."""
    if (DATA / "walks" / name).is_dir():
        return photos(f"walks/{name}")
    with av.open(DATA / "walks" / name) as video:
        return [frame.to_image() for index, frame in enumerate(video.decode(video=0)) if index % every == 0]


def pan(path, frames):
    """A photo as a camera turning across it would see it."""
    image = read_photo(path).image
    crops = [(0.3 * turn, 0.12, 0.7 + 0.3 * turn, 0.88) for turn in np.linspace(0, 1, frames)]
    return [image.resize((320, 240), box=tuple(np.tile(image.size, 2) * crop)) for crop in crops]


def _exposed(image, factor):
    ImageEnhance.Brightness(image).enhance(factor).save(file := io.BytesIO(), "JPEG", quality=85)
    return Image.open(file)


def _strip(image):
    height = image.width // 8
    top = (image.height - height) // 2
    return image.crop((0, top, image.width, top + height))


DAMAGES = {
    "very dark (5% of the light)": partial(_exposed, factor=0.05),
    "over-exposed (5 times)": partial(_exposed, factor=5),
    "cropped to 8:1": _strip,
}
