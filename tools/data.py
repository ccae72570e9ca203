"""Where the public photos are, for fitting, benchmarks and tests."""

import csv
import io
import os
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageEnhance

from whichroom.encoder.cache import cached
from whichroom.encoder.image import ImageEncoder, recipe_id, shared_encoder, to_pixels
from whichroom.encoder.layers import Layers
from whichroom.encoder.towers import vision_graph
from whichroom.encoder.weights import Weights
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


def encoded(folder):
    """The folder's photos and their vectors: by the full pass."""
    paths = photos(folder)

    def encode(path):
        return shared_encoder().encode(to_pixels(read_photo(path).image), threads=1).vector

    def write(target):
        with target.open("wb") as file:
            np.save(file, np.stack(list(ordered_map(encode, paths, usable_cores()))))

    return paths, np.load(cached(f"fitting/{recipe_id()}/{folder}.npy", write))


@cache
def float_encoder():
    return ImageEncoder(graphs={"vision": vision_graph(Layers(Weights("vision"))).model.SerializeToString()})


def boxes(folder):
    """For each photo, its (name, [x0, y0, x1, y1]) pairs."""
    found = {path: [] for path in photos(folder)}
    with (DATA / folder / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            found[DATA / folder / row["file"]].append(
                (row["name"], [float(row[key]) for key in ("x0", "y0", "x1", "y1")])
            )
    return found


def patches_of(path):
    encoder = shared_encoder()
    return encoder.patch_vectors(encoder.encode(to_pixels(read_photo(path).image), threads=1))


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
