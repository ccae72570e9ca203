"""The library's front door: pictures in, results out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder.image import shared_encoder, to_pixels
from whichroom.encoder.network import NetworkRunner
from whichroom.errors import PictureError, UsageError
from whichroom.parallel import one_blas_thread, ordered_map, usable_cores
from whichroom.recognition.candidates import Candidates, choose_candidates
from whichroom.recognition.doors import TYPICAL_FIELD_OF_VIEW, door_finder
from whichroom.recognition.model import Model
from whichroom.recognition.objects import Parse, SceneParser
from whichroom.recognition.pipeline import Observation, Pipeline
from whichroom.recognition.result import Failure, Result
from whichroom.recognition.word_tables import Reranker
from whichroom.sources.model_file import load_model
from whichroom.sources.photos import Photo, Picture, read_photo, source_name
from whichroom.sources.streams import Pending, pending_photos
from whichroom.sources.word2vec import read_word_vectors
from whichroom.taxonomy.catalogue import Environment
from whichroom.taxonomy.choices import (
    EnvironmentChoice,
    SceneChoice,
    choose_words,
)
from whichroom.taxonomy.position import Fix, FixChoice, choose_fix


class View(NamedTuple):
    """Everything that one pass of the encoder gives, before any candidates are considered."""

    vector: Floats
    tokens: Floats
    patches: Floats | None = None
    parse: Parse | None = None
    network_output: Floats | None = None

    @property
    def observation(self) -> Observation:
        return Observation(self.vector, self.parse.present if self.parse else None, self.network_output)


class Recognizer:
    """Names the room in pictures. Safe to share between threads.

    The candidates are `scenes` if given; else those of the site that the GPS fix lies in; else those of
    `environment`; else every built-in scene, with the environment inferred from each picture. A `model`
    adds its scenes to an environment's, and on its own has only them.
    """

    def __init__(
        self,
        environment: EnvironmentChoice | None = None,
        *,
        scenes: SceneChoice | None = None,
        sites: str | os.PathLike[str] | None = None,
        gps: FixChoice | None = None,
        model: str | os.PathLike[str] | Model | None = None,
        words: str | Iterable[str] = (),
        rerank: bool | None = None,
        word_vectors: str | os.PathLike[str] | None = None,
    ) -> None:
        self._sites = None
        if sites is not None:
            from whichroom.taxonomy.sites import Sites

            self._sites = Sites(sites)
        self._fix = self._checked_fix(gps)
        if scenes is not None and sites is not None:
            raise UsageError("scenes and sites both pick the candidates; give one of them")
        self.model = load_model(model) if isinstance(model, str | os.PathLike) else model
        network = self.model and self.model.network
        self._network = NetworkRunner(network.graph, network.side) if network else None
        self.parser = SceneParser(choose_words(words))
        self.rerank = word_vectors is not None if rerank is None else rerank
        lexicon = None if word_vectors is None else partial(read_word_vectors, word_vectors)
        self._reranker = Reranker(self.parser, self.rerank, lexicon)
        self._default = self._pipeline(choose_candidates(environment, scenes, self.model))
        self._site_pipeline = lru_cache(maxsize=64)(self._pipeline_among)
        self._encoder = shared_encoder()

    @property
    def candidates(self) -> Candidates:
        """For a picture with no position of its own."""
        return self.pipeline_at(None).candidates

    @property
    def scenes(self) -> list[str]:
        return self.candidates.ids

    @property
    def at_known_site(self) -> bool:
        return self.pipeline_at(None) is not self._default

    def classify(
        self,
        picture: Picture,
        *,
        top: int = 5,
        bgr: bool = False,
        gps: FixChoice | None = None,
        objects: bool = False,
        field_of_view: float | None = None,
    ) -> Result:
        """Raises `PictureError` if the picture cannot be read. `bgr` is for OpenCV's arrays."""
        _check(top, field_of_view)
        photo = self.read(picture, bgr)
        view = self.look(photo.image, parse=objects)
        return self.describe(photo, view, top, objects, field_of_view, self._checked_fix(gps))

    def classify_many(
        self,
        pictures: Picture | Iterable[Picture],
        *,
        top: int = 5,
        bgr: bool = False,
        objects: bool = False,
        field_of_view: float | None = None,
    ) -> Iterator[Result | Failure]:
        """Classify pictures and folders on every core, in order, in bounded memory."""
        _check(top, field_of_view)

        def work(pending: Pending) -> Result | Failure:
            try:
                photo = pending.read()
            except PictureError as error:
                return Failure(pending.source, str(error))
            return self.describe(
                photo, self.look(photo.image, parse=objects, threads=1), top, objects, field_of_view
            )

        return ordered_map(work, pending_photos(pictures, bgr), usable_cores())

    # The steps of `classify`, for the other front ends.

    @staticmethod
    def read(picture: Picture, bgr: bool = False) -> Photo:
        try:
            return read_photo(picture, bgr=bgr)
        except PictureError as error:
            raise PictureError(
                f"{source}: {error}" if (source := source_name(picture)) else str(error)
            ) from error

    @one_blas_thread
    def look(self, image: Image.Image, *, parse: bool = False, threads: int | None = None) -> View:
        encoding = self._encoder.encode(to_pixels(image), threads)
        view = View(*encoding, network_output=self._network(image, threads) if self._network else None)
        if not (parse or self.rerank or (self.model and self.model.word_vectors)):
            return view
        patches = self._encoder.patch_vectors(encoding)
        return view._replace(patches=patches, parse=self.parser.parse(patches))

    @one_blas_thread
    def describe(
        self,
        photo: Photo,
        view: View,
        top: int = 5,
        objects: bool = False,
        field_of_view: float | None = None,
        fix: Fix | None = None,
    ) -> Result:
        _check(top, field_of_view)
        result = self._pipeline_for(fix or self._fix or photo.fix).recognise(view.observation, top)
        if objects and view.parse is not None:
            doors = door_finder().find(
                view.tokens, field_of_view or photo.field_of_view or TYPICAL_FIELD_OF_VIEW
            )
            labels = np.array(self.parser.words, object)[view.parse.labels]
            result = replace(result, objects=self.parser.objects(view.parse), doors=doors, label_map=labels)
        if self.model and self.model.code is not None:
            result = replace(
                result, columns=tuple(self.model.columns(view.vector, view.network_output).tolist())
            )
        return replace(result, source=photo.source)

    def pipeline_at(self, fix: Fix | None) -> Pipeline:
        """For a picture that reports `fix` itself. The user's own `gps` outranks it."""
        return self._pipeline_for(self._fix or fix)

    def _pipeline_for(self, fix: Fix | None) -> Pipeline:
        odds = self._sites.environments_at(fix) if self._sites and fix else {}
        # Rounded, so that nearby fixes share a pipeline.
        rounded = tuple((environment, round(weight, 1)) for environment, weight in odds.items())
        return self._site_pipeline(rounded) if odds else self._default

    def _pipeline_among(self, odds: tuple[tuple[Environment, float], ...]) -> Pipeline:
        return self._pipeline(Candidates.among(dict(odds)).including(self.model.scenes if self.model else ()))

    def _pipeline(self, candidates: Candidates) -> Pipeline:
        pipeline = Pipeline(candidates, self.model, self._reranker)
        if self._reranker.lexicon:
            pipeline.word_vectors  # noqa: B018 - so that a bad file is refused before any picture is read
        return pipeline

    def _checked_fix(self, gps: FixChoice | None) -> Fix | None:
        if gps is None:
            return None
        if self._sites is None:
            raise UsageError("a GPS fix needs a file of sites to look it up in")
        return choose_fix(gps)


def _check(top: int, field_of_view: float | None) -> None:
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}")
    check_field_of_view(field_of_view)


def check_field_of_view(field_of_view: float | None) -> float | None:
    if field_of_view is not None and not 0 < field_of_view < 180:
        raise UsageError(f"the field of view must be between 0 and 180 degrees, not {field_of_view}")
    return field_of_view
