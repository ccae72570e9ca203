"""Pictures to record, and ways to read them back."""

import numpy as np
from PIL import Image

from whichroom.sources.opening import open_source

SHADES = list(range(20, 240, 20))
PICTURES = [Image.new("RGB", (64, 48), (shade, 0, 90)) for shade in SHADES]
TIMES = [index / 2 for index in range(len(SHADES))]
NOISE = [
    Image.fromarray(each) for each in np.random.default_rng(0).integers(0, 255, (20, 240, 320, 3), np.uint8)
]
KINDS = ["ros1", "SQLITE3", "MCAP"]


def frames(source, **options):
    return list(open_source(source, **options).frames)


def places(source, **options):
    return [
        frame.position and (round(frame.position.x, 3), frame.position.frame)
        for frame in frames(source, **options)
    ]


def only_file(bag):
    return bag if bag.is_file() else next(each for each in bag.iterdir() if each.name != "metadata.yaml")
