"""Encode a labelled folder once. Encodings are cached by the files' content."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import load, save

from whichroom.arrays import Flags, Floats, Integers
from whichroom.encoder.cache import cached
from whichroom.encoder.image import recipe_id
from whichroom.errors import PictureError, SourceError, UsageError
from whichroom.parallel import ordered_map, usable_cores
from whichroom.progress import Progress, silent
from whichroom.recognition.objects import VECTORS
from whichroom.recognition.result import Failure
from whichroom.recognizer import Recognizer
from whichroom.sources.folders import is_photo
from whichroom.sources.photos import read_photo
from whichroom.sources.video import VIDEO_SUFFIXES, video_frames
from whichroom.taxonomy.catalogue import Scene

MAX_FILES = 200_000
SECONDS_BETWEEN_FRAMES = 0.5
MAX_FRAMES = 600
THUMBNAIL = 12


@dataclass(frozen=True, eq=False)
class Samples:
    """A row for each photo, and for each frame taken from a video."""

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
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})

    def among(self, scenes: tuple[Scene, ...]) -> tuple[tuple[Scene, ...], "Samples"]:
        """The scenes that have rows here, and the rows numbered by them."""
        present, labels = np.unique(self.labels, return_inverse=True)
        return tuple(scenes[label] for label in present), replace(self, labels=labels)


def is_video(path: str) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def is_photo_or_video(path: str) -> bool:
    return is_video(path) or is_photo(path)


def encode_files(files: list[list[str]], progress: Progress = silent) -> tuple[Samples, list[Failure]]:
    """`files` has a list of paths for each label."""
    jobs = [(label, path) for label, paths in enumerate(files) for path in paths]
    if len(jobs) > MAX_FILES:
        raise UsageError(f"{len(jobs):,} files is past the limit of {MAX_FILES:,}")
    recognizer = Recognizer()

    def work(job: tuple[int, str]) -> dict[str, Any] | Failure:
        label, path = job
        try:
            stored = cached(
                _cache_name(path), lambda target: target.write_bytes(save(_encode(recognizer, path)))
            )
        except (PictureError, SourceError) as error:
            return Failure(path, str(error))
        arrays = load(stored.read_bytes())
        rows = len(arrays["vectors"])
        return {"labels": np.full(rows, label), "sources": np.full(rows, path, object), **arrays}

    outcomes = list(progress(ordered_map(work, jobs, usable_cores()), total=len(jobs)))
    failures = [each for each in outcomes if isinstance(each, Failure)]
    encoded = [each for each in outcomes if not isinstance(each, Failure)]
    if not encoded:
        raise UsageError(f"no file could be read; {failures[0].source}: {failures[0].error}")
    return Samples(
        **{name: np.concatenate([each[name] for each in encoded]) for name in encoded[0]}
    ), failures


@cache
def _version() -> str:
    return f"{recipe_id()}-{hashlib.sha256(VECTORS.read_bytes()).hexdigest()[:6]}"


def _cache_name(path: str) -> str:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except OSError as error:
        raise PictureError(error.strerror or os.strerror(error.errno or 0)) from error
    key = digest.hexdigest()
    return f"photos/{_version()}/{key[:2]}/{key[2:32]}"


def _pictures(path: str) -> Iterator[Image.Image]:
    if not is_video(path):
        yield read_photo(path).image
        return
    due, taken = 0.0, 0
    for frame in video_frames(path):
        if frame.time >= due:
            due, taken = frame.time + SECONDS_BETWEEN_FRAMES, taken + 1
            if taken > MAX_FRAMES:
                raise SourceError(
                    f"past the limit of {MAX_FRAMES * SECONDS_BETWEEN_FRAMES:.0f} s for one video; split it"
                )
            yield frame.read()


def _encode(recognizer: Recognizer, path: str) -> dict[str, Any]:
    rows = []
    for image in _pictures(path):
        view = recognizer.look(image, parse=True, threads=1)
        assert view.parse is not None
        grey = image.convert("L")
        small = np.asarray(grey.resize((128, 128), Image.Resampling.BOX), np.float32)
        edges = np.quantile(
            np.abs(np.diff(small, 2, axis=0)[:, 2:]) + np.abs(np.diff(small, 2, axis=1)[2:]), 0.99
        )
        quality = np.array([min(image.size), np.quantile(small, 0.99), small.std(), edges], np.float32)
        thumbnail = np.asarray(grey.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX), np.float32).ravel()
        rows.append((view.vector, view.parse.present, thumbnail, quality))
    return dict(
        zip(
            ("vectors", "objects", "thumbnails", "quality"),
            map(np.stack, zip(*rows, strict=True)),
            strict=True,
        )
    )
