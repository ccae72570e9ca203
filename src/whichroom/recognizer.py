"""The library's front door: pictures in, results out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from whichroom.errors import PictureError
from whichroom.options import Options
from whichroom.parallel import ordered_map
from whichroom.recognition.engine import Engine
from whichroom.recognition.request import Request
from whichroom.recognition.result import Failure, Result
from whichroom.recognition.setup import Setup
from whichroom.recognition.taught.model import Model
from whichroom.sources.photos.decoding import Picture, read_named_photo
from whichroom.sources.photos.streams import Pending, pending_photos
from whichroom.storage import File
from whichroom.taxonomy.choices import EnvironmentChoice, SceneChoice, choose_environment
from whichroom.taxonomy.position import FixChoice

# For each core. A doubtful photo takes several times as long, and the other cores must not run dry meanwhile.
PHOTOS_AHEAD = 6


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
        encoder: "base" or "large". Default: the model's or the bundle's, else "base".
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
        encoder: str | None = None,
    ) -> None:
        options = Options(
            environment=environment,
            scenes=scenes,
            sites=sites,
            gps=gps,
            model=model,
            bundle=bundle,
            words=words,
            rerank=rerank,
            word_vectors=word_vectors,
            device=device,
            preset=preset,
            rotate=rotate,
            encoder=encoder,
        )
        self._engine = Engine(options.resolve())

    def __getstate__(self) -> Setup:
        return self._engine.setup

    def __setstate__(self, setup: Setup) -> None:
        self._engine = Engine(setup)

    @property
    def scenes(self) -> list[str]:
        """The candidates, for a picture with no position of its own."""
        return self._engine.pipeline_at(None).candidates.ids

    @property
    def encoder(self) -> str:
        """The encoder's name."""
        return self._engine.setup.encoder.name

    def within(self, environment: EnvironmentChoice) -> "Recognizer":
        """The same recognizer for another `environment`, with no list of scenes, sites or fix."""
        chosen = choose_environment(environment)
        setup = replace(self._engine.setup, environment=chosen, scenes=None, sites=None, fix=None)
        other = Recognizer.__new__(Recognizer)
        other._engine = Engine(setup, sharing=self._engine)
        return other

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
        request = Request(top, objects, field_of_view)
        fix = self._engine.setup.checked_fix(gps)
        return self._engine.recognise(read_named_photo(picture, bgr), request, fix)

    def classify_many(
        self,
        pictures: Picture | Iterable[Picture],
        *,
        top: int = 5,
        bgr: bool = False,
        objects: bool = False,
        field_of_view: float | None = None,
    ) -> Iterator[Result | Failure]:
        """Classify on every core, in order, in bounded memory. An unreadable picture gives a `Failure`.

        Args:
            pictures: Any that `classify` takes, and folders of photos. It may be an endless stream.
            top: How many guesses to list.
            bgr: The arrays' channels are in OpenCV's order.
            objects: Add the objects and doors in view.
            field_of_view: Horizontal, in degrees, for the doors' bearings.
        """
        request = Request(top, objects, field_of_view)

        def attempt(pending: Pending) -> Result | Failure:
            try:
                photo = pending.read()
            except PictureError as error:
                return Failure(pending.source, str(error))
            return self._engine.recognise(replace(photo, source=pending.source), request, threads=1)

        return ordered_map(attempt, pending_photos(pictures, bgr), self._engine.workers, PHOTOS_AHEAD)


def engine_of(recognizer: Recognizer) -> Engine:
    """For whichroom's other front ends, which need the steps one by one."""
    return recognizer._engine
