"""Frames in, a steady room out."""

import logging
import time as clock
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from whichroom.errors import PictureError, SourceError, UsageError
from whichroom.geometry import Position
from whichroom.parallel import one_blas_thread, ordered_map
from whichroom.recognition.engine import Decision
from whichroom.recognition.request import Request
from whichroom.recognition.result import Result
from whichroom.recognition.views.viewer import View
from whichroom.recognition.views.way_up import turned
from whichroom.recognizer import Recognizer, engine_of
from whichroom.sources.frames import Frame, Source
from whichroom.sources.opening import open_source
from whichroom.sources.photos.decoding import Photo, Picture
from whichroom.storage import File
from whichroom.taxonomy.choices import EnvironmentChoice
from whichroom.taxonomy.position import Fix, FixChoice
from whichroom.tracking.clock import Clock, Tick
from whichroom.tracking.evidence import evidence_of
from whichroom.tracking.gate import Gate
from whichroom.tracking.mounting import Mounting
from whichroom.tracking.room_filter import RoomFilter
from whichroom.tracking.sight import sight_of
from whichroom.tracking.track import Track

# Bounds the frames held while a recording is encoded ahead.
LONGEST_RUN = 12

log = logging.getLogger(__name__)


class _Step(NamedTuple):
    frame: Frame
    tick: Tick
    image: Image.Image | None
    """Set if the frame is worth encoding."""
    was_checked: bool


class Tracker:
    """Follows one camera. Not for sharing between threads; many trackers can share a `Recognizer`.

    Args:
        recognizer: Names the candidates, and looks at the frames.
        environment: Short for `Recognizer(environment)`.
        objects: Look for objects too, so that a map can list them. It takes longer.
    """

    def __init__(
        self,
        recognizer: Recognizer | None = None,
        *,
        environment: EnvironmentChoice | None = None,
        objects: bool = False,
    ) -> None:
        if recognizer is not None and environment is not None:
            raise UsageError("give a recognizer or an environment, not both")
        self._engine = engine_of(recognizer or Recognizer(environment))
        self.finds_objects = objects
        self._pipeline = self._engine.pipeline_at(None)
        self._filter = self._new_filter()
        self._clock = Clock()
        self._gate = Gate()
        self._mounting = Mounting()
        self._latest: Decision | None = None
        self._reported_fix: Fix | None = None
        self._given_fix: Fix | None = None
        self._frames = 0
        self.looked = False
        """Whether the last frame was encoded."""

    def update(
        self,
        picture: Picture,
        time: float | None = None,
        *,
        position: Position | Sequence[float] | None = None,
        gps: FixChoice | None = None,
        bgr: bool = False,
    ) -> Track:
        """Take the camera's next frame, and give the room.

        Args:
            picture: A path, a file's bytes, a PIL image or an array.
            time: In seconds. Default: now.
            position: A `Position`, (x, y) or (x, y, z), in metres. One that holds NaN counts as none.
            gps: A fix, which outranks the recognizer's own and holds until the next.
            bgr: The array's channels are in OpenCV's order.
        """
        when = clock.monotonic() if time is None else time
        frame = Frame.of(picture, when, position=position, bgr=bgr)
        return self.step(frame, self._engine.setup.checked_fix(gps))

    def watch(
        self,
        source: File | int | Source,
        *,
        fps: float | None = None,
        topic: str | None = None,
        poses: File | None = None,
        pose_offset: float | None = None,
        pose_rate: float | None = None,
        pose_unit: str | None = None,
    ) -> Iterator[Track]:
        """A track for each frame of a recording or a live camera.

        Args:
            source: A video, a folder of frames, a bag, a webcam's number, a stream's URL or nao://HOST;
                or your own `Source`, which takes none of the other arguments.
            fps: A frame folder's rate. Default: from the files' names, else 1.
            topic: A bag's camera, if it has several.
            poses: A trajectory file, or the bag's own topic or TF frame that says where the camera is.
            pose_offset: How many seconds into the recording the file's first pose is.
            pose_rate: The file's poses a second, in place of its stamps.
            pose_unit: "m", "cm" or "mm".
        """
        opened = open_source(
            source,
            fps=fps,
            topic=topic,
            poses=poses,
            pose_offset=pose_offset,
            pose_rate=pose_rate,
            pose_unit=pose_unit,
        )
        return (track for _, track in self.follow(opened))

    def ranking(self, top: int = 5) -> list[tuple[str, float]]:
        """The `top` likeliest rooms with their probabilities, led by the current answer."""
        return self._filter.ranking()[:top]

    def last_result(self, *, objects: bool = False, field_of_view: float | None = None) -> Result | None:
        """What the last encoded frame shows on its own; None before the first.

        Args:
            objects: Add the objects and doors in view.
            field_of_view: Horizontal, in degrees, for the doors' bearings. Default: 60.
        """
        request = Request(objects=objects, field_of_view=field_of_view)
        if self._latest is None:
            return None
        return self._engine.describe(Photo(self._latest.view.image), self._latest, request, threads=1)

    @property
    def environment(self) -> str | None:
        """The one that was given, or that the GPS fix lies in."""
        return self._pipeline.given_environment

    def warm_up(self) -> None:
        """Load the encoder now, so that the first live frame does not wait for it."""
        self._engine.viewer.warm_up()

    def step(self, frame: Frame, gps: Fix | None = None) -> Track:
        """As `update`, for a ready `frame`. `gps` outranks its own fix."""
        tick = self._tick(frame)
        image = self._gate.admit(frame, tick.pace)
        return self._fuse(_Step(frame, tick, image, self._gate.was_checked), self._encode(image), gps)

    def follow(self, source: Source, *, pictures: bool = False) -> Generator[tuple[Frame, Track], None, None]:
        """As `watch`, with each track's frame. The answers are the same as from `step`.

        Args:
            source: If it is a recording, it is encoded ahead on every core.
            pictures: Keep the frames' pictures, upright. Else they are blank, as 4K ones take a gigabyte.
        """
        if source.live:
            self.warm_up()
        runs = self._runs(source, pictures)
        try:
            for run, view in self._encoded(runs, source.live):
                for step in run:
                    track = self._fuse(step, view if step.image else None)
                    yield self._upright(step.frame) if pictures else step.frame, track
        finally:
            runs.close()

    def _runs(self, source: Source, pictures: bool) -> Generator[list[_Step], None, None]:
        """Runs of frames that end at one to encode."""
        run: list[_Step] = []
        has_read = False
        problem = None
        for frame in source.frames:
            tick = self._tick(frame)
            try:
                image = self._gate.admit(frame, tick.pace)
            except PictureError as error:
                if str(error) != problem:
                    log.warning("Passed over a frame: %s", error)
                image, problem = None, str(error)
            has_read |= image is not None
            kept = frame if pictures else replace(frame, read=Image.Image)
            run.append(_Step(kept, tick, image, self._gate.was_checked))
            if image or source.live or len(run) == LONGEST_RUN:
                yield run
                run = []
        if problem and not has_read:
            raise SourceError(f"no frame could be read: {problem}")
        if run:
            yield run

    def _encoded(self, runs: Iterator[list[_Step]], live: bool) -> Iterator[tuple[list[_Step], View | None]]:
        def encode(run: list[_Step]) -> tuple[list[_Step], View | None]:
            return run, self._encode(run[-1].image)

        # Until the way up is known, each view bears on how the next is encoded.
        for run in runs:
            yield encode(run)
            if self._mounting.is_known and not live:
                break
        yield from ordered_map(encode, runs, self._engine.workers)

    def _encode(self, image: Image.Image | None) -> View | None:
        if image is None:
            return None
        expected = self._mounting.expectation
        # One thread leaves a robot its other cores, and is the faster way through a recording.
        return self._engine.viewer.look(image, parse=self.finds_objects, threads=1, expected=expected)

    def _upright(self, frame: Frame) -> Frame:
        rotate = self._engine.setup.rotate
        turns = self._mounting.turns if rotate is None else rotate // 90
        return replace(frame, read=lambda: turned(frame.read(), turns))

    def _tick(self, frame: Frame) -> Tick:
        tick = self._clock.tick(frame.time)
        if tick.restarts:
            self._gate = Gate()
        return tick

    def _fuse(self, step: _Step, view: View | None, gps: Fix | None = None) -> Track:
        frame, tick = step.frame, step.tick
        position = frame.position if frame.position and frame.position.is_real else None
        self.looked = view is not None
        if view:
            self._mounting.count(view)
        if tick.restarts:
            self._latest = None
        if self._follow_fix(frame.fix, gps) or tick.restarts:
            self._filter = self._new_filter()
            if self._latest and not view:
                # The picture may not change again, so the new filter starts from the last one.
                view = self._latest.view
        self._filter.fade(tick.seconds, position, is_new_view=view is not None)
        if view:
            self._look(view, tick.pace)
        self._filter.advance(tick.seconds, position)
        scene, confidence = self._filter.answer()
        index = self._frames if frame.index is None else frame.index
        self._frames += 1
        setup = self._engine.setup
        sight = sight_of(frame, self._latest, setup.parser) if self._latest and step.was_checked else None
        return Track(index, tick.time, scene, confidence, position, setup.encoder.name, sight)

    @one_blas_thread
    def _look(self, view: View, time: float) -> None:
        scores = self._pipeline.score(view.observation)
        self._latest = Decision(view, self._pipeline, scores)
        self._filter.look(evidence_of(scores, self._pipeline), time)

    def _new_filter(self) -> RoomFilter:
        return RoomFilter(self._pipeline.candidates.ids, self._engine.setup.encoder.thresholds)

    def _follow_fix(self, reported: Fix | None, given: Fix | None) -> bool:
        """Whether the candidates have changed. Indoors the fix is lost, and the last one holds."""
        reported = reported or self._reported_fix
        given = given or self._given_fix
        if reported == self._reported_fix and given == self._given_fix:
            return False
        self._reported_fix = reported
        self._given_fix = given
        before = self._pipeline.candidates.ids
        self._pipeline = self._engine.pipeline_at(reported, given)
        return self._pipeline.candidates.ids != before
