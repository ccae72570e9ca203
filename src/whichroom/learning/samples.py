"""Encode a labelled folder once. Encodings are cached by the files' content."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import load, save

from whichroom.arrays import Flags, Floats, Integers
from whichroom.encoder.cache import cached, remove_stale
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.graph_files import graph_id
from whichroom.encoder.image import shared_runner
from whichroom.errors import PictureError, SourceError, UsageError
from whichroom.parallel import ordered_map, usable_cores
from whichroom.progress import Progress, silent
from whichroom.recognition.objects.parser import VECTORS
from whichroom.recognition.result import Failure
from whichroom.recognition.setup import Setup
from whichroom.recognition.views import way_up
from whichroom.recognition.views.viewer import Viewer
from whichroom.sources.photos.decoding import read_photo
from whichroom.sources.photos.folders import is_photo
from whichroom.sources.video.decoding import VIDEO_SUFFIXES, frame_times, video_frames
from whichroom.taxonomy.catalogue import Scene

MAX_FILES = 200_000
# Frames that are closer together show the same.
SECONDS_BETWEEN_FRAMES = 0.5
# In seconds. A longer video is hardly of one room.
LONGEST_VIDEO = 300
# The side of the grey copy that tells a duplicate from a similar picture.
THUMBNAIL = 12


@dataclass(frozen=True, eq=False)
class Samples:
    """A row for each photo, and for each frame taken from a video."""

    encoder: Encoder
    labels: Integers
    sources: Any
    """The path of each row."""
    vectors: Floats
    objects: Flags
    thumbnails: Floats
    quality: Floats
    """Columns: the shorter side in pixels, brightness, contrast, sharpness."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Flags | Integers) -> "Samples":
        columns = {name: column[rows] for name, column in vars(self).items() if name != "encoder"}
        return Samples(self.encoder, **columns)

    def among(self, scenes: tuple[Scene, ...]) -> tuple[tuple[Scene, ...], "Samples"]:
        """The scenes that have rows here, and the rows numbered by them."""
        present, labels = np.unique(self.labels, return_inverse=True)
        return tuple(scenes[label] for label in present), replace(self, labels=labels)


def is_video(path: str) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def is_photo_or_video(path: str) -> bool:
    return is_video(path) or is_photo(path)


def encode_files(
    encoder: Encoder, files: list[list[str]], progress: Progress = silent
) -> tuple[Samples, list[Failure]]:
    """`files` has a list of paths for each label."""
    paths = [path for own in files for path in own]
    labels = [label for label, own in enumerate(files) for _ in own]
    if len(paths) > MAX_FILES:
        raise UsageError(f"{len(paths):,} files is past the limit of {MAX_FILES:,}")
    failures: list[Failure] = []
    encoded = []
    outcomes = progress(_encode_each(encoder, paths), total=len(paths))
    for label, path, outcome in zip(labels, paths, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failures.append(outcome)
            continue
        rows = len(outcome["vectors"])
        encoded.append({"labels": np.full(rows, label), "sources": np.full(rows, path, object), **outcome})
    if not encoded:
        raise UsageError(f"no file could be read; {failures[0].source}: {failures[0].error}")
    columns = {name: np.concatenate([each[name] for each in encoded]) for name in encoded[0]}
    return Samples(encoder, **columns), failures


def _encode_each(encoder: Encoder, paths: list[str]) -> Iterator[dict[str, Any] | Failure]:
    """No thread is given more than one picture at a time, so Ctrl-C never waits for a whole video."""
    remove_stale(f"{encoder.checkpoint.cache_name}/photos/*", _version(encoder))
    encode = partial(_encode_cached, Viewer(shared_runner(encoder), Setup(encoder)))
    for are_videos, group in itertools.groupby(paths, is_video):
        run = list(group)
        yield from map(encode, run) if are_videos else ordered_map(encode, run, usable_cores())


def _encode_cached(viewer: Viewer, path: str) -> dict[str, Any] | Failure:
    def write(target: Path) -> None:
        if is_video(path):
            rows = list(ordered_map(partial(_row, viewer), _video_pictures(path), usable_cores()))
        else:
            rows = [_row(viewer, read_photo(path).image)]
        target.write_bytes(save({name: np.stack([row[name] for row in rows]) for name in rows[0]}))

    try:
        return dict(load(cached(_cache_name(viewer.runner.encoder, path), write).read_bytes()))
    except (PictureError, SourceError) as error:
        return Failure(path, str(error))


@cache
def _version(encoder: Encoder) -> str:
    """Changes with anything that a cached encoding depends on."""
    fitted = encoder.fitted(VECTORS).read_bytes() + encoder.fitted(way_up.WEIGHTS).read_bytes()
    return f"{graph_id(encoder)}-{hashlib.sha256(fitted).hexdigest()[:6]}"


def _cache_name(encoder: Encoder, path: str) -> str:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except OSError as error:
        raise PictureError(error.strerror or os.strerror(error.errno or 0)) from error
    key = digest.hexdigest()
    return f"{encoder.checkpoint.cache_name}/photos/{_version(encoder)}/{key[:2]}/{key[2:32]}"


def _video_pictures(path: str) -> Iterator[Image.Image]:
    if frame_times(path)[-1] > LONGEST_VIDEO:
        raise SourceError(f"past the limit of {LONGEST_VIDEO} s for one video; split it")
    due = 0.0
    for frame in video_frames(path):
        if frame.time >= due:
            due = frame.time + SECONDS_BETWEEN_FRAMES
            yield frame.read()


def _row(viewer: Viewer, image: Image.Image) -> dict[str, Any]:
    view = viewer.look(image, parse=True, threads=1)
    assert view.parse is not None
    grey = image.convert("L")
    small = np.asarray(grey.resize((128, 128), Image.Resampling.BOX), np.float32)
    bends = np.abs(np.diff(small, 2, axis=0)[:, 2:]) + np.abs(np.diff(small, 2, axis=1)[2:])
    quality = [min(image.size), np.quantile(small, 0.99), small.std(), np.quantile(bends, 0.99)]
    thumbnail = grey.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX)
    return {
        "vectors": view.vector,
        "objects": view.parse.present,
        "thumbnails": np.asarray(thumbnail, np.float32).ravel(),
        "quality": np.array(quality, np.float32),
    }
