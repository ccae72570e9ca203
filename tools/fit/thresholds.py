"""Carry the base encoder's thresholds over to another encoder. Uses no labels.

Both measure the same things. Each threshold is put where as many of them pass it as do for base.
"""

import json
from dataclasses import asdict

import numpy as np

from tools.data import DATA, full_pass, kept
from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.scenes.calibration import calibration_of
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import TextScorer
from whichroom.recognition.scenes.space import scene_space
from whichroom.sources.video.decoding import video_frames

# Neighbouring frames give the nearly equal pairs that the highest thresholds are about.
FRAMES_IN_A_ROW = 4
RUNS_A_WALK = 3
# threshold → what it is compared with
MEASURES = {
    "same_view": "views",
    "new_view": "views",
    "same_room": "views",
    "other_room": "views",
    "same_moment": "pictures",
    "same_picture": "pictures",
    "clear_logit": "logits",
    "same_meaning": "wordings",
    "too_close_to_tell": "wordings",
}


def walk_frames():
    for walk in sorted(DATA.glob("houses/train/*/*.mp4")):
        frames = list(video_frames(str(walk)))
        for start in np.linspace(0, len(frames), RUNS_A_WALK + 2, dtype=int)[1:-1]:
            yield from (frame.read() for frame in frames[start : start + FRAMES_IN_A_ROW])


def pair_cosines(vectors):
    return (unit(vectors) @ unit(vectors).T)[np.triu_indices(len(vectors), 1)]


def measure(encoder):
    def encode_all():
        return list(
            ordered_map(lambda image: full_pass(encoder, image).vector, walk_frames(), usable_cores())
        )

    vectors = kept(encoder, "walk-frames", encode_all)
    space = scene_space(encoder)
    similarities = TextScorer(Candidates.anywhere(), space)(vectors).candidates
    wordings = np.concatenate([space.name_directions, space.elsewhere_directions])
    return {
        "views": pair_cosines(vectors - space.mean_image),
        "pictures": pair_cosines(vectors),
        "logits": calibration_of(encoder).scale * similarities.max(axis=1),
        "wordings": pair_cosines(space.discriminant(wordings)),
    }


def fit(encoder, sparing):
    if encoder == BASE:
        return
    base, own = measure(BASE), measure(encoder)
    thresholds = {}
    for name, value in asdict(BASE.thresholds).items():
        kind = MEASURES[name]
        thresholds[name] = round(float(np.interp(value, np.sort(base[kind]), np.sort(own[kind]))), 3)
    encoder.fitted("thresholds.json").write_text(json.dumps(thresholds, indent=2) + "\n")
    print(thresholds)
