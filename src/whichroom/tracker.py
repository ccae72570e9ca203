"""Frames in, a steady room out."""

import logging
import math
import os
import time as clock
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from whichroom.encoder import SIDE
from whichroom.errors import PictureError, SourceError, UsageError
from whichroom.parallel import one_blas_thread, ordered_map
from whichroom.recognition.result import Result
from whichroom.recognizer import Recognizer, Request, View
from whichroom.sources.frames import Frame, Position
from whichroom.sources.opening import Source, open_source
from whichroom.sources.photos import Photo, Picture
from whichroom.taxonomy.choices import EnvironmentChoice
from whichroom.taxonomy.position import Fix, FixChoice
from whichroom.tracking.gate import Gate
from whichroom.tracking.room_filter import LONGEST_STEP, RoomFilter
from whichroom.tracking.track import Track

# Camera stamps can arrive slightly out of order. A larger step back is a new recording.
JITTER = 0.2
# Bounds the frames held while a recording is encoded ahead.
LONGEST_RUN = 12

log = logging.getLogger(__name__)


class _Step(NamedTuple):
    frame: Frame
    seconds: float
    restarts: bool
    image: Image.Image | None


class Tracker:
    """Follows one camera. Not for sharing between threads; many trackers can share a `Recognizer`."""

    def __init__(
        self, recognizer: Recognizer | None = None, *, environment: EnvironmentChoice | None = None
    ) -> None:
        if recognizer is not None and environment is not None:
            raise UsageError("give a recognizer or an environment, not both")
        self._recognizer = recognizer or Recognizer(environment)
        self._pipeline = self._recognizer.pipeline_at(None)
        self._filter = RoomFilter(self._pipeline.candidates.ids)
        self._gate = Gate()
        self._view: View | None = None
        self._fix: Fix | None = None
        self._start: float | None = None
        self._latest = -math.inf
        self._frames = 0
        self.looked = False
        """Whether the last frame was encoded."""

    def update(
        self,
        picture: Picture,
        time: float | None = None,
        *,
        position: tuple[float, ...] | None = None,
        gps: FixChoice | None = None,
        bgr: bool = False,
    ) -> Track:
        """`time` is in seconds, and defaults to now. `position` is (x, y) or (x, y, z) in metres."""
        if position is not None and len(position) not in (2, 3):
            raise UsageError(f"a position is (x, y) or (x, y, z), not {position}")
        frame = Frame(
            clock.monotonic() if time is None else time,
            lambda: self._recognizer.read(picture, bgr).image,
            None if position is None else Position(*position),  # type: ignore[arg-type]
            self._recognizer.checked_fix(gps),
        )
        return self.step(frame)

    def watch(
        self,
        source: str | os.PathLike[str] | int,
        *,
        fps: float | None = None,
        topic: str | None = None,
        poses: str | os.PathLike[str] | None = None,
    ) -> Iterator[Track]:
        """A track for each frame of anything that `whichroom watch` takes."""
        return (track for _, track in self.follow(open_source(source, fps=fps, topic=topic, poses=poses)))

    def ranking(self, top: int = 5) -> list[tuple[str, float]]:
        return self._filter.ranking()[:top]

    def last_result(self, *, objects: bool = False, field_of_view: float | None = None) -> Result | None:
        """What the last encoded frame shows on its own."""
        request = Request(objects=objects, field_of_view=field_of_view).checked()
        return self._view and self._recognizer.describe(Photo(Image.Image(), self._fix), self._view, request)

    @property
    def environment(self) -> str | None:
        return self._pipeline.given_environment

    def warm_up(self) -> None:
        """Load the encoder now, so that the first live frame does not wait for it."""
        self._encode(Image.new("RGB", (SIDE, SIDE)))

    def step(self, frame: Frame) -> Track:
        step = self._plan(frame)
        step = step._replace(image=self._gate.admit(frame))
        return self._fuse(step, self._encode(step.image))

    def follow(self, source: Source, *, pictures: bool = False) -> Generator[tuple[Frame, Track], None, None]:
        """A recording is encoded ahead on every core; the answers are the same as from `step`.

        The frames come back blank unless `pictures` is set, as holding 4K frames takes a gigabyte.
        """
        if source.live:
            self.warm_up()
        runs = self._runs(source, pictures)
        if source.live:
            encoded: Iterator[tuple[list[_Step], View | None]] = map(self._encode_run, runs)
        else:
            encoded = ordered_map(self._encode_run, runs, self._recognizer.encoder.workers)
        try:
            for run, view in encoded:
                yield from ((step.frame, self._fuse(step, view if step.image else None)) for step in run)
        finally:
            runs.close()

    def _runs(self, source: Source, pictures: bool) -> Generator[list[_Step], None, None]:
        """Runs of frames that end at one to encode."""
        run, read, unreadable = [], False, None
        for frame in source.frames:
            run.append(self._plan(frame if pictures else replace(frame, read=Image.Image)))
            try:
                run[-1] = run[-1]._replace(image=self._gate.admit(frame))
            except PictureError as error:
                if str(error) != unreadable:
                    log.warning("Passed over a frame: %s", unreadable := str(error))
            read |= run[-1].image is not None
            if run[-1].image or source.live or len(run) == LONGEST_RUN:
                yield run
                run = []
        if not read:
            raise SourceError(f"no frame could be read: {unreadable}")
        if run:
            yield run

    def _encode_run(self, run: list[_Step]) -> tuple[list[_Step], View | None]:
        return run, self._encode(run[-1].image)

    def _encode(self, image: Image.Image | None) -> View | None:
        # One thread leaves a robot its other cores, and is the faster way through a recording.
        return self._recognizer.look(image, threads=1) if image else None

    def _plan(self, frame: Frame) -> _Step:
        if not math.isfinite(frame.time):
            raise UsageError(f"a frame's time must be a number of seconds, not {frame.time}")
        if restarts := frame.time < self._latest - JITTER:
            self._gate, self._latest = Gate(), -math.inf
        seconds = min(max(frame.time - self._latest, 0), LONGEST_STEP)
        self._latest = max(self._latest, frame.time)
        return _Step(replace(frame, time=self._latest), seconds, restarts, None)

    def _fuse(self, step: _Step, view: View | None) -> Track:
        frame, self.looked = step.frame, view is not None
        self._view = view or self._view
        # Indoors the fix is lost, and the last one holds.
        pipeline = (
            self._recognizer.pipeline_at(frame.fix)
            if frame.fix and frame.fix != self._fix
            else self._pipeline
        )
        self._fix = frame.fix or self._fix
        if step.restarts or (
            pipeline is not self._pipeline and pipeline.candidates.ids != self._filter.states[:-1]
        ):
            self._filter, view = (
                RoomFilter(pipeline.candidates.ids),
                view or (None if step.restarts else self._view),
            )
        self._pipeline = pipeline
        if view:
            with one_blas_thread:
                self._filter.look(pipeline.evidence(view.observation), frame.time)
        self._filter.advance(step.seconds, frame.position)
        self._start = frame.time if self._start is None else self._start
        index, self._frames = self._frames if frame.index is None else frame.index, self._frames + 1
        return Track(index, frame.time - self._start, *self._filter.answer(), frame.position)
