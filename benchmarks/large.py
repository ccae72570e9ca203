"""The large encoder beside the base one."""

import numpy as np

from benchmarks.accuracy import candidate_choices
from benchmarks.common import evaluated, percent, remembering, table
from tools.data import PHOTO_SETS, float_runner, full_pass, photos
from whichroom.encoder.encoders import ENCODERS, LARGE
from whichroom.encoder.image import to_pixels
from whichroom.recognizer import engine_of
from whichroom.sources.photos.decoding import read_photo

COMPARED_PHOTOS_A_SET = 10


def share_looked_at_again(folder, options):
    engine = engine_of(remembering(encoder="large", **options))
    return np.mean(
        [engine.decide(read_photo(path)).pipeline.space.encoder == LARGE for path in photos(folder)]
    )


def accuracy():
    for name in PHOTO_SETS:
        folder = f"{name}/test"
        for label, options in candidate_choices(name).items():
            base = evaluated(folder, preset="accurate", **options)
            large = evaluated(folder, encoder="large", **options)
            yield [
                name,
                label,
                f"**{percent(large.answered_right)}**",
                percent(base.top1),
                percent(large.top1),
                f"{100 * (large.top1 - base.top1):+.1f}",
                f"{large.calibration_error:.3f}",
                percent(share_looked_at_again(folder, options)),
            ]


def cosines():
    images = []
    for name in PHOTO_SETS:
        paths = photos(f"{name}/test")
        images += [read_photo(path).image for path in paths[:: len(paths) // COMPARED_PHOTOS_A_SET]]
    for name, encoder in ENCODERS.items():
        exact = [float_runner(encoder).encode(to_pixels(image, encoder.side)).vector for image in images]
        found = [
            full_pass(encoder, image).vector @ vector for image, vector in zip(images, exact, strict=True)
        ]
        yield name, f"{np.mean(found):.4f}", f"{np.min(found):.4f}"


def report():
    header = ["set", "options", "answered right", "top-1 of base's `accurate`", "top-1", "gain", "ECE"]
    yield table([*header, "% that large looks at"], accuracy())
    yield table(["int8 against float32", "mean cosine (≥ 0.99)", "lowest"], cosines())
