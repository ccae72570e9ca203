"""The library's front door: pictures in, results out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from whichroom.encoder.devices import CPU, choose_device
from whichroom.encoder.image import ImageEncoder, shared_encoder
from whichroom.errors import PictureError, UsageError
from whichroom.options import Options
from whichroom.parallel import one_blas_thread, ordered_map
from whichroom.recognition.objects.doors import door_finder
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.presets import choose_preset
from whichroom.recognition.result import Failure, Result
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.setup import Setup
from whichroom.recognition.taught.model import Model
from whichroom.recognition.views.viewer import View, Viewer
from whichroom.recognition.views.way_up import Expectation, turned_back
from whichroom.sources.photos.decoding import Photo, Picture, read_photo, source_name
from whichroom.sources.photos.streams import Pending, pending_photos
from whichroom.storage import File
from whichroom.taxonomy.choices import EnvironmentChoice, SceneChoice, choose_environment
from whichroom.taxonomy.position import Fix, FixChoice, choose_fix


class Request(NamedTuple):
    """What a result should hold."""

    top: int = 5
    objects: bool = False
    field_of_view: float | None = None

    def checked(self) -> "Request":
        if self.top < 1:
            raise UsageError(f"top must be at least 1, not {self.top}")
        if self.field_of_view is not None and not 0 < self.field_of_view <= 360:
            raise UsageError(f"the field of view must be between 0 and 360 degrees, not {self.field_of_view}")
        return self


class Recognizer:
    """Names the room in pictures. Safe to share between threads, and to send to other processes.

    The candidates are `scenes` if given; else those of the site that the GPS fix lies in; else those of
    `environment`; else every built-in scene, with the environment inferred from each picture.

    Args:
        environment: A built-in id such as "home", or a TOML file.
        scenes: Names, as a list, a string with commas or a file. Each may be `name=description`.
        sites: A GeoJSON file, to pick the environment by position.
        gps: "LAT,LON[,ERROR]" or a `Fix`. It outranks a picture's own position.
        model: From `teach` or `finetune`. It adds its scenes to an environment's, and alone has only them.
        bundle: From `bundle`. It brings the encoder, and defaults for the other arguments.
        words: More objects to look for.
        rerank: Re-rank the top five by the objects in view. Default: only if the model has a table for it.
        word_vectors: A word2vec file to re-rank with.
        device: "cpu", or an accelerator such as "cuda".
        preset: "fast", "balanced" (the default) or "accurate".
        rotate: Degrees to turn each picture clockwise. Default: the way up is found from the picture.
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
        preset: str | None = None,
        rotate: int | None = None,
    ) -> None:
        options = Options(
            environment, scenes, sites, model, bundle, words, rerank, word_vectors, preset, rotate
        )
        self._start(options.resolve(), gps, device)

    def _start(self, setup: Setup, gps: FixChoice | None, device: str, viewer: Viewer | None = None) -> None:
        self.setup = setup
        self.model = setup.model
        self.parser = setup.parser
        self.fix = self.checked_fix(gps)
        self._device = device
        self._default = setup.pipeline()
        self._site_pipeline = lru_cache(maxsize=64)(lambda odds: setup.pipeline(dict(odds)))
        chosen = choose_device(device)
        self.viewer = viewer or Viewer(
            ImageEncoder(chosen, setup.graphs) if setup.graphs else shared_encoder(chosen), setup
        )
        self._preset = choose_preset(setup.preset)
        # Models and objects are fitted to the full pass, and an accelerator is better off with one shape.
        self._glances = self._preset.glances and chosen is CPU and not (setup.model or setup.table)

    def __getstate__(self) -> tuple[Setup, Fix | None, str]:
        return self.setup, self.fix, self._device

    def __setstate__(self, state: tuple[Setup, Fix | None, str]) -> None:
        self._start(*state)

    def within(self, environment: EnvironmentChoice) -> "Recognizer":
        """The same recognizer, for another environment."""
        setup = replace(self.setup, environment=choose_environment(environment), scenes=None, sites=None)
        other = Recognizer.__new__(Recognizer)
        other._start(setup, None, self._device, self.viewer)
        return other

    @property
    def encoder(self) -> ImageEncoder:
        return self.viewer.encoder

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
        """Name the room in one picture. Raises `PictureError` if it cannot be read.

        Args:
            picture: A path, a file's bytes, a PIL image or an array.
            top: How many guesses to list.
            bgr: The array's channels are in OpenCV's order.
            gps: Where it was taken. This outranks the recognizer's own fix, and the picture's.
            objects: Add the objects and doors in view.
            field_of_view: Horizontal, in degrees, for the doors' bearings. Default: the picture's own, or 60.
        """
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
        """Classify pictures and folders on every core, in order, in bounded memory.

        The arguments are those of `classify`. A picture that cannot be read gives a `Failure`.
        """
        work = partial(self._attempt, request=Request(top, objects, field_of_view).checked())
        # A doubtful photo takes three times as long, and the other cores must not run dry meanwhile.
        return ordered_map(work, pending_photos(pictures, bgr), self.encoder.workers, ahead=6)

    def _attempt(self, pending: Pending, request: Request) -> Result | Failure:
        try:
            photo = pending.read()
        except PictureError as error:
            return Failure(pending.source, str(error))
        return replace(self.recognise(photo, request, threads=1), source=pending.source)

    # The steps of `classify`, for the other front ends.

    @staticmethod
    def read(picture: Picture, bgr: bool = False) -> Photo:
        try:
            return read_photo(picture, bgr=bgr)
        except PictureError as error:
            source = source_name(picture)
            raise PictureError(f"{source}: {error}" if source else str(error)) from error

    def recognise(
        self, photo: Photo, request: Request, gps: Fix | None = None, threads: int | None = None
    ) -> Result:
        pipeline = self.pipeline_at(photo.fix, gps)
        view = self.decisive_view(photo.image, pipeline, threads)
        return self.describe(photo, view, pipeline, request, threads)

    def decisive_view(self, image: Image.Image, pipeline: Pipeline, threads: int | None = None) -> View:
        """The first pass if the preset is content with it, else the full one."""
        if not self._glances:
            return self.viewer.look(image, threads=threads)
        glance = self.viewer.glance(image, threads)
        with one_blas_thread:
            scores = pipeline.score(glance.observation)
        if self._preset.accepts(scores):
            return glance
        return self.viewer.look(image, threads=threads, expected=Expectation(glance.turns, doubt_below=0))

    @one_blas_thread
    def describe(
        self, photo: Photo, view: View, pipeline: Pipeline, request: Request, threads: int | None = None
    ) -> Result:
        result = replace(pipeline.recognise(view.observation, request.top), source=photo.source)
        if self.model and self.model.code is not None:
            columns = self.model.columns(view.vector, view.network_output)
            result = replace(result, columns=tuple(columns.tolist()))
        if request.objects:
            result = self.with_things(result, photo, self.viewer.with_layout(view, threads), request)
        return result

    def with_things(self, result: Result, photo: Photo, view: View, request: Request) -> Result:
        """Boxes are found in the upright picture, and reported in the picture as it was given."""
        assert view.parse is not None
        sideways = view.turns % 2 == 1
        lens = Lens.of(view.image, sideways, request.field_of_view or photo.field_of_view, photo.is_panorama)
        objects = self.parser.objects(view.parse)
        doors = door_finder().find(view.tokens, lens)
        return replace(
            result,
            objects=tuple(each._replace(box=turned_back(each.box, view.turns)) for each in objects),
            doors=tuple(each._replace(box=turned_back(each.box, view.turns)) for each in doors),
            label_map=np.rot90(np.array(self.parser.words, object)[view.parse.labels], view.turns),
        )

    def pipeline_at(self, reported: Fix | None, given: Fix | None = None) -> Pipeline:
        """A fix `given` with the call comes first, then the recognizer's, then what was `reported`."""
        fix = given or self.fix or reported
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
