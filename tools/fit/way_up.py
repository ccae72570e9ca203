"""Fit the classifier that tells from a picture's tokens which way up it is."""

import itertools

import numpy as np
from scipy.optimize import minimize

from tools.data import DATA, PHOTO_SETS, kept, photos, save_arrays
from whichroom.arrays import logsumexp, softmax
from whichroom.encoder.image import quick_pixels, shared_runner, to_pixels
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.views.way_up import WEIGHTS, layout, turned
from whichroom.sources.photos.decoding import read_photo
from whichroom.sources.video.decoding import video_frames

PHOTOS_A_SET = 130
FRAMES_A_WALK = 10
# A sparing fit takes one picture in this many.
SPARING_STRIDE = 3
RIDGE = 0.03


def pictures():
    for name in PHOTO_SETS:
        paths = photos(f"{name}/train")
        yield from (read_photo(path).image for path in paths[:: len(paths) // PHOTOS_A_SET])
    for walk in sorted(DATA.glob("houses/train/*/*.mp4")):
        frames = list(video_frames(str(walk)))
        yield from (frame.read() for frame in frames[:: len(frames) // FRAMES_A_WALK])


def encodings(encoder, stride):
    """(pictures, 4, features): each picture's layout when it needs 0 to 3 clockwise quarter turns."""

    def encode(numbered):
        number, image = numbered
        # One classifier serves both passes, if the encoder makes both.
        is_quick = number % 2 and not encoder.smaller
        layouts = []
        for turns in range(4):
            picture = turned(image, -turns)
            pixels = quick_pixels(picture) if is_quick else to_pixels(picture, encoder.side)
            layouts.append(layout(shared_runner(encoder).encode(pixels, threads=1).tokens))
        return layouts

    chosen = enumerate(itertools.islice(pictures(), 0, None, stride))
    return kept(
        encoder, f"turned-layouts-{stride}", lambda: list(ordered_map(encode, chosen, usable_cores()))
    )


def fit_weights(layouts, ridge=RIDGE):
    """Softmax regression on standardised features. The weights take raw ones, with the bias last."""
    raw = layouts.reshape(-1, layouts.shape[-1])
    centre, spread = raw.mean(axis=0), raw.std(axis=0)
    inputs = (raw - centre) / spread
    wanted = np.tile(np.eye(4, dtype=np.float32), (len(layouts), 1))

    def loss_and_gradient(flat):
        logits = inputs @ flat.reshape(4, -1).T.astype(np.float32)
        loss = (logsumexp(logits) - (logits * wanted).sum(axis=1)).mean() + ridge / 2 * flat @ flat
        return loss, ((softmax(logits) - wanted).T @ inputs / len(inputs)).ravel() + ridge * flat

    found = minimize(loss_and_gradient, np.zeros(4 * inputs.shape[1]), jac=True, method="L-BFGS-B")
    weights = found.x.reshape(4, -1) / spread
    return np.column_stack([weights, -weights @ centre])


def fit(encoder, sparing):
    layouts = encodings(encoder, SPARING_STRIDE if sparing else 1)
    save_arrays(encoder.fitted(WEIGHTS), {"weights": fit_weights(layouts)})
