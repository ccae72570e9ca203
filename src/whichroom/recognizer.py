"""The library's front door: pictures in, results out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from whichroom.encoder.image import shared_encoder, to_pixels
from whichroom.errors import PictureError, UsageError
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.result import Failure, Result
from whichroom.sources.photos import Photo, Picture, read_photo, source_name
from whichroom.sources.streams import Pending, pending_photos
from whichroom.taxonomy.catalogue import Environment
from whichroom.taxonomy.choices import EnvironmentChoice, SceneChoice, choose_environment, choose_scenes
from whichroom.taxonomy.position import Fix, FixChoice, choose_fix


class Recognizer:
    """Names the room in pictures. Safe to share between threads.

    The candidates are `scenes` if given; else those of the site that the GPS fix lies in; else those of
    `environment`; else every built-in scene, with the environment inferred from each picture.
    """

    def __init__(
        self,
        environment: EnvironmentChoice | None = None,
        *,
        scenes: SceneChoice | None = None,
        sites: str | os.PathLike[str] | None = None,
        gps: FixChoice | None = None,
    ) -> None:
        self._sites = None
        if sites is not None:
            from whichroom.taxonomy.sites import Sites

            self._sites = Sites(sites)
        self._fix = self._checked_fix(gps)
        chosen = None if environment is None else choose_environment(environment)
        if scenes is None:
            candidates = Candidates.among({chosen: 1.0}) if chosen else Candidates.anywhere()
        elif sites is None:
            candidates = Candidates.listed(choose_scenes(scenes), chosen)
        else:
            raise UsageError("scenes and sites both pick the candidates; give one of them")
        self._default = Pipeline(candidates)
        self._site_pipeline = lru_cache(maxsize=64)(self._pipeline_among)
        self._encoder = shared_encoder()

    @property
    def candidates(self) -> Candidates:
        """For a picture with no position of its own."""
        return self.pipeline_at(self._fix).candidates

    @property
    def scenes(self) -> list[str]:
        return self.candidates.ids

    @property
    def at_known_site(self) -> bool:
        return self.pipeline_at(self._fix) is not self._default

    def classify(
        self, picture: Picture, *, top: int = 5, bgr: bool = False, gps: FixChoice | None = None
    ) -> Result:
        """Raises `PictureError` if the picture cannot be read. `bgr` is for OpenCV's arrays."""
        _check_top(top)
        fix = self._checked_fix(gps)
        source = source_name(picture)
        try:
            photo = read_photo(picture, bgr=bgr)
        except PictureError as error:
            raise PictureError(f"{source}: {error}" if source else str(error)) from error
        return replace(self._recognise(photo, top, fix), source=source)

    def classify_many(
        self, pictures: Picture | Iterable[Picture], *, top: int = 5, bgr: bool = False
    ) -> Iterator[Result | Failure]:
        """Classify pictures and folders on every core, in order, in bounded memory."""
        _check_top(top)

        def work(pending: Pending) -> Result | Failure:
            try:
                return replace(self._recognise(pending.read(), top, threads=1), source=pending.source)
            except PictureError as error:
                return Failure(pending.source, str(error))

        return ordered_map(work, pending_photos(pictures, bgr), usable_cores())

    def pipeline_at(self, fix: Fix | None) -> Pipeline:
        odds = self._sites.environments_at(fix) if self._sites and fix else {}
        # Rounded, so that nearby fixes share a pipeline.
        rounded = tuple((environment, round(weight, 1)) for environment, weight in odds.items())
        return self._site_pipeline(rounded) if odds else self._default

    def _pipeline_among(self, odds: tuple[tuple[Environment, float], ...]) -> Pipeline:
        return Pipeline(Candidates.among(dict(odds)))

    def _recognise(
        self, photo: Photo, top: int, fix: Fix | None = None, threads: int | None = None
    ) -> Result:
        pipeline = self.pipeline_at(fix or self._fix or photo.fix)
        return pipeline.recognise(self._encoder.encode(to_pixels(photo.image), threads), top)

    def _checked_fix(self, gps: FixChoice | None) -> Fix | None:
        if gps is None:
            return None
        if self._sites is None:
            raise UsageError("a GPS fix needs a file of sites to look it up in")
        return choose_fix(gps)


def _check_top(top: int) -> None:
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}")
