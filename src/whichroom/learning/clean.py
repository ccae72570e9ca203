"""Find the photos that Othman and Rad removed by hand. Reads the user's files, and never changes them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from whichroom.arrays import Floats, logsumexp, softmax, unit
from whichroom.encoder.encoders import DEFAULT_ENCODER, Encoder, choose_encoder
from whichroom.learning.dataset import scene_folders
from whichroom.learning.fitting import fit_model, pipeline_of
from whichroom.learning.heads import combine, fit_parts
from whichroom.learning.samples import Samples, encode_files, is_video
from whichroom.learning.splits import earlier_twins
from whichroom.progress import Progress, silent
from whichroom.recognition.scenes.calibration import calibration_of
from whichroom.recognition.taught.model import affine
from whichroom.taxonomy.catalogue import Scene

# In pixels. A smaller picture is an icon or a thumbnail.
MIN_SIDE = 48
# In grey levels: the highlights of a picture that is too dark.
DARK = 28
# The standard deviation of a blank one.
FLAT = 4
# The sharpest bends in the brightness of a blurred one.
BLURRED = 12
# The correlation of two copies' thumbnails.
DUPLICATE_THUMBNAIL = 0.97
# In logits: how far something else must lead every scene, for a picture to be irrelevant.
IRRELEVANT_LEAD = 2.5
# It must also be this far past the folder's usual lead.
UNUSUAL = 3.0
# Rooms often look like other rooms, so those must lead by this much more than outdoors or a close-up.
OTHER_SCENE_HANDICAP = 3.0
# As a share of the best scene's probability.
MISLABELLED_BELOW = 0.25


@dataclass(frozen=True)
class Finding:
    source: str
    label: str
    kind: Literal["unusable", "duplicate", "irrelevant", "mislabelled"]
    reason: str


@dataclass(frozen=True)
class Cleaning:
    photos: int
    findings: tuple[Finding, ...]


def clean(
    folder: str | os.PathLike[str], *, encoder: str = DEFAULT_ENCODER.name, progress: Progress = silent
) -> Cleaning:
    """List the mislabelled, irrelevant, unusable and duplicate photos. It changes none of them.

    Args:
        folder: Each subfolder is named for its scene.
        encoder: "base" or "large".
        progress: Wraps the photos as they are encoded, as `tqdm` does.
    """
    return clean_files(choose_encoder(encoder), scene_folders(folder), progress)


def clean_files(encoder: Encoder, files: dict[Scene, list[str]], progress: Progress = silent) -> Cleaning:
    samples, failures = encode_files(encoder, list(files.values()), progress)
    label_of = {path: scene.id for scene, paths in files.items() for path in paths}
    broken = [
        Finding(str(each.source), label_of[str(each.source)], "unusable", each.error) for each in failures
    ]
    return Cleaning(len(label_of), (*broken, *find_faults(tuple(files), samples).values()))


def find_faults(scenes: tuple[Scene, ...], samples: Samples) -> dict[int, Finding]:
    """The first fault of each faulty row. Each check runs on the rows that passed the ones before."""
    found: dict[int, Finding] = {}
    for kind, check in (
        ("unusable", _unusable),
        ("duplicate", _duplicates),
        ("irrelevant", _irrelevant),
        ("mislabelled", _mislabelled),
    ):
        rows = np.setdiff1d(np.arange(len(samples)), list(found))
        if not len(rows):
            break
        kept, sound = samples[rows].among(scenes)
        for row, reason in check(kept, sound):
            found[int(rows[row])] = Finding(sound.sources[row], kept[sound.labels[row]].id, kind, reason)  # type: ignore[arg-type]
    return dict(sorted(found.items()))


def _unusable(scenes: tuple[Scene, ...], samples: Samples) -> Iterator[tuple[int, str]]:
    for row, (side, brightness, contrast, sharpness) in enumerate(samples.quality):
        if side < MIN_SIDE:
            yield row, f"only {side:.0f} pixels across"
        elif brightness < DARK:
            yield row, "too dark"
        elif contrast < FLAT:
            yield row, "blank"
        elif sharpness < BLURRED:
            yield row, "blurred"


def _duplicates(scenes: tuple[Scene, ...], samples: Samples) -> Iterator[tuple[int, str]]:
    """Alike in meaning and in layout. Of copies in two folders, the one whose label fits best is kept."""
    order = np.argsort(-_label_lead(scenes, samples).round(1), kind="stable")
    thumbnails = unit(samples.thumbnails - samples.thumbnails.mean(axis=1, keepdims=True))[order]
    for place, twins in earlier_twins(samples.vectors[order], samples.encoder.thresholds.same_picture):
        same = twins[thumbnails[twins] @ thumbnails[place] >= DUPLICATE_THUMBNAIL]
        if len(same) and not is_video(samples.sources[order[place]]):
            yield int(order[place]), f"the same picture as {samples.sources[order[same[0]]]}"


def _label_lead(scenes: tuple[Scene, ...], samples: Samples) -> Floats:
    parts = fit_parts(scenes, samples)
    return affine(samples.vectors, parts.from_text)[np.arange(len(samples)), samples.labels]


def _irrelevant(scenes: tuple[Scene, ...], samples: Samples) -> Iterator[tuple[int, str]]:
    by_wording_alone = combine(fit_parts(scenes, samples), np.array([1, 0, 0]))
    scorer = pipeline_of(by_wording_alone).scorer
    logits = scorer(samples.vectors).scaled(calibration_of(samples.encoder).scale)
    outsiders = np.concatenate([logits.elsewhere, logits.other_scenes - OTHER_SCENE_HANDICAP], axis=1)
    lead = logsumexp(outsiders) - logsumexp(logits.candidates)
    for label in range(len(scenes)):
        own = samples.labels == label
        # What most of a folder shows belongs there, however odd.
        usual = np.median(lead[own])
        for row in np.flatnonzero(own & (lead > max(IRRELEVANT_LEAD, usual + UNUSUAL))):
            yield int(row), f"looks like {scorer.best_outsider(scorer(samples.vectors[row]))}"


def _mislabelled(scenes: tuple[Scene, ...], samples: Samples) -> Iterator[tuple[int, str]]:
    fit = fit_model(scenes, samples, words=False)
    for row, probabilities in zip(fit.held_out, softmax(fit.after), strict=True):
        best = int(probabilities.argmax())
        if probabilities[samples.labels[row]] < MISLABELLED_BELOW * probabilities[best]:
            yield int(row), f"looks like {scenes[best].id} ({probabilities[best]:.0%})"
