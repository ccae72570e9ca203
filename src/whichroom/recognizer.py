"""The library's front door: pictures in, results out."""

import copy
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder.devices import CPU, choose_device
from whichroom.encoder.image import Encoding, ImageEncoder, glance_pixels, shared_encoder, to_pixels
from whichroom.encoder.network import NetworkRunner
from whichroom.errors import PictureError, UsageError
from whichroom.parallel import one_blas_thread, ordered_map
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.doors import TYPICAL_FIELD_OF_VIEW, door_finder
from whichroom.recognition.model import Model
from whichroom.recognition.objects import Parse, word_vectors_of
from whichroom.recognition.pipeline import Observation, Pipeline
from whichroom.recognition.presets import DEFAULT_PRESET, choose_preset
from whichroom.recognition.result import Failure, Result
from whichroom.recognition.setup import Setup
from whichroom.sources.bundle_file import load_bundle
from whichroom.sources.container import holds
from whichroom.sources.model_file import load_model
from whichroom.sources.photos import Photo, Picture, read_photo, source_name
from whichroom.sources.streams import Pending, pending_photos
from whichroom.sources.word2vec import read_word_vectors
from whichroom.taxonomy.choices import (
    EnvironmentChoice,
    SceneChoice,
    choose_environment,
    choose_scenes,
    choose_words,
)
from whichroom.taxonomy.position import Fix, FixChoice, choose_fix

File: TypeAlias = str | os.PathLike[str]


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


class Request(NamedTuple):
    """What a result should hold."""

    top: int = 5
    objects: bool = False
    field_of_view: float | None = None

    def checked(self) -> "Request":
        if self.top < 1:
            raise UsageError(f"top must be at least 1, not {self.top}")
        if self.field_of_view is not None and not 0 < self.field_of_view < 180:
            raise UsageError(f"the field of view must be between 0 and 180 degrees, not {self.field_of_view}")
        return self


class Recognizer:
    """Names the room in pictures. Safe to share between threads.

    The candidates are `scenes` if given; else those of the site that the GPS fix lies in; else those of
    `environment`; else every built-in scene, with the environment inferred from each picture. A `model`
    adds its scenes to an environment's, and on its own has only them. A `bundle` brings defaults for all.
    """

    def __init__(
        self,
        environment: EnvironmentChoice | None = None,
        *,
        scenes: SceneChoice | None = None,
        sites: File | None = None,
        gps: FixChoice | None = None,
        model: File | Model | None = None,
        bundle: File | None = None,
        words: str | Iterable[str] = (),
        rerank: bool | None = None,
        word_vectors: File | None = None,
        device: str = "cpu",
        preset: str = DEFAULT_PRESET,
    ) -> None:
        if scenes is not None and sites is not None:
            raise UsageError("scenes and sites both pick the candidates; give one of them")
        if bundle is None and isinstance(model, str | os.PathLike) and holds(model, "bundle"):
            bundle, model = model, None
        setup = Setup() if bundle is None else load_bundle(bundle)
        if model is not None:
            setup = replace(setup, model=model if isinstance(model, Model) else load_model(model))
        if environment is not None:
            setup = replace(setup, environment=choose_environment(environment), scenes=None)
        if scenes is not None:
            setup = replace(
                setup,
                scenes=choose_scenes(
                    scenes, [*setup.directions, *(setup.model.scenes if setup.model else ())]
                ),
            )
        if sites is not None:
            from whichroom.taxonomy.sites import Sites

            setup = replace(setup, sites=Sites.read(sites), scenes=None)
        if word_vectors is not None:
            setup = replace(setup, lexicon=partial(read_word_vectors, word_vectors), rerank=True)
        added = word_vectors_of([word for word in choose_words(words) if word not in setup.words])
        self._use(
            replace(setup, words={**setup.words, **added}, rerank=setup.rerank if rerank is None else rerank)
        )
        self._fix = self.checked_fix(gps)
        chosen = choose_device(device)
        self.encoder = (
            ImageEncoder(graphs=setup.graphs) if setup.graphs and chosen is CPU else shared_encoder(chosen)
        )
        self._preset = choose_preset(preset)
        # Models and objects are fitted to the full pass, and an accelerator is better off with one shape.
        self._glances = self._preset.glances and chosen is CPU and not (self.model or self.setup.rerank)
        network = setup.model and setup.model.network
        self._network = NetworkRunner(network.graph, network.side) if network else None

    def _use(self, setup: Setup) -> None:
        self.setup, self.model, self.parser = setup, setup.model, setup.parser
        self._default = setup.pipeline()
        self._site_pipeline = lru_cache(maxsize=64)(lambda odds: setup.pipeline(dict(odds)))

    def within(self, environment: EnvironmentChoice) -> "Recognizer":
        """The same recognizer, for another environment."""
        other = copy.copy(self)
        other._use(replace(self.setup, environment=choose_environment(environment), scenes=None, sites=None))
        return other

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
        request = Request(top, objects, field_of_view).checked()
        return self.recognise(self.read(picture, bgr), request, self.checked_fix(gps))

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
        work = partial(self.attempt, request=Request(top, objects, field_of_view).checked())
        # A doubtful photo takes three times as long, and the other cores must not run dry meanwhile.
        return ordered_map(work, pending_photos(pictures, bgr), self.encoder.workers, ahead=6)

    # The steps of `classify`, for the other front ends.

    def attempt(self, pending: Pending, request: Request) -> Result | Failure:
        try:
            photo = pending.read()
        except PictureError as error:
            return Failure(pending.source, str(error))
        return replace(self.recognise(photo, request, threads=1), source=pending.source)

    def recognise(
        self, photo: Photo, request: Request, fix: Fix | None = None, threads: int | None = None
    ) -> Result:
        if self._glances and not request.objects:
            glance = View(*self.encoder.encode(glance_pixels(photo.image), threads))
            with one_blas_thread:
                scores = self._pipeline_for(fix or self._fix or photo.fix).score(glance.observation)
            if self._preset.accepts(scores):
                return self.describe(photo, glance, request, fix)
        return self.describe(photo, self.look(photo.image, threads=threads), request, fix)

    @staticmethod
    def read(picture: Picture, bgr: bool = False) -> Photo:
        try:
            return read_photo(picture, bgr=bgr)
        except PictureError as error:
            raise PictureError(
                f"{source}: {error}" if (source := source_name(picture)) else str(error)
            ) from error

    def look(self, image: Image.Image, *, parse: bool = False, threads: int | None = None) -> View:
        encoding = self.encoder.encode(to_pixels(image), threads)
        view = View(*encoding, network_output=self._network(image, threads) if self._network else None)
        return (
            self._parsed(view)
            if parse or self.setup.rerank or (self.model and self.model.word_vectors)
            else view
        )

    @one_blas_thread
    def _parsed(self, view: View) -> View:
        patches = self.encoder.patch_vectors(Encoding(view.vector, view.tokens))
        return view._replace(patches=patches, parse=self.parser.parse(patches))

    @one_blas_thread
    def describe(self, photo: Photo, view: View, request: Request, fix: Fix | None = None) -> Result:
        result = self._pipeline_for(fix or self._fix or photo.fix).recognise(view.observation, request.top)
        if request.objects and (parse := view.parse or self._parsed(view).parse):
            doors = door_finder().find(
                view.tokens, request.field_of_view or photo.field_of_view or TYPICAL_FIELD_OF_VIEW
            )
            labels = np.array(self.parser.words, object)[parse.labels]
            result = replace(result, objects=self.parser.objects(parse), doors=doors, label_map=labels)
        if self.model and self.model.code is not None:
            result = replace(
                result, columns=tuple(self.model.columns(view.vector, view.network_output).tolist())
            )
        return replace(result, source=photo.source)

    def pipeline_at(self, fix: Fix | None) -> Pipeline:
        """For a picture that reports `fix` itself. The user's own `gps` outranks it."""
        return self._pipeline_for(self._fix or fix)

    def _pipeline_for(self, fix: Fix | None) -> Pipeline:
        odds = self.setup.sites.environments_at(fix) if self.setup.sites and fix else {}
        # Rounded, so that nearby fixes share a pipeline.
        rounded = tuple((environment, round(weight, 1)) for environment, weight in odds.items())
        return self._site_pipeline(rounded) if odds else self._default

    def checked_fix(self, gps: FixChoice | None) -> Fix | None:
        if gps is None:
            return None
        if self.setup.sites is None:
            raise UsageError("a GPS fix needs a file of sites to look it up in")
        return choose_fix(gps)
