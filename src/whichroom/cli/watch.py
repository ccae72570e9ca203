"""whichroom watch"""

from collections.abc import Iterable
from contextlib import ExitStack, closing

import click

from whichroom.cli.files import FIGURE, Output
from whichroom.cli.options import json_option, with_recognizer, with_source
from whichroom.cli.output import OutputError, progress_bar, say, say_json
from whichroom.cli.stopping import stopping_on_signals
from whichroom.recognizer import Recognizer
from whichroom.sources.frames import Frame, Source
from whichroom.tracking.track import Segment, Stays, Track
from whichroom.tracking.tracker import Tracker


@click.command("watch")
@with_recognizer
@with_source
@click.option("--segments", is_flag=True, help="Print each stay in a room, not each frame.")
@click.option(
    "--video",
    type=Output(".mp4", ".mkv", ".mov"),
    metavar="FILE.mp4",
    help="Write the video with the room on it.",
)
@click.option("--timeline", type=FIGURE, metavar="FILE.png", help="Draw the stays.")
@json_option
def command(
    recognizer: Recognizer,
    source: Source,
    segments: bool,
    video: str | None,
    timeline: str | None,
    as_json: bool,
) -> None:
    """Follow a moving camera: a video, frame folder, bag, webcam number, stream URL or nao://HOST."""
    # A recording is worth finishing for its files, even if nobody reads the lines any more.
    report = _Report(segments, as_json, outlives_reader=bool(video or timeline) and not source.live)
    stays = Stays()
    kept: list[Segment] = []

    def end(stay: Segment) -> None:
        if timeline:
            kept.append(stay)
        report.stay(stay)

    tracker = Tracker(recognizer)
    if source.live:
        # This may download the encoder, which Ctrl-C must still be able to interrupt.
        tracker.warm_up()
        # Stopping is the normal end of a live source. This lasts until the files are complete.
        click.get_current_context().with_resource(stopping_on_signals(source.stop))
    with ExitStack() as stack:
        copy = None
        if video:
            from whichroom.plots.annotated_video import AnnotatedVideo

            copy = stack.enter_context(AnnotatedVideo(video, live=source.live))
        pairs = stack.enter_context(closing(tracker.follow(source, pictures=bool(video))))
        shown: Iterable[tuple[Frame, Track]] = pairs if source.live else progress_bar(pairs)
        for frame, track in shown:
            if copy:
                copy.write(frame, track)
            if ended := stays.add(track):
                end(ended)
            report.frame(track)
            if report.is_over:
                break
    if stays.current:
        end(stays.current)
    if timeline and kept:
        from whichroom.plots.timeline import draw_timeline

        draw_timeline(kept, timeline)
    if report.problem:
        raise report.problem


class _Report:
    """Prints the lines. If standard output fails, it keeps the error for when the files are safe."""

    def __init__(self, segments: bool, as_json: bool, outlives_reader: bool) -> None:
        self._segments = segments
        self._as_json = as_json
        self._outlives_reader = outlives_reader
        self._scene: str | None = None
        self.problem: OutputError | None = None

    @property
    def is_over(self) -> bool:
        return self.problem is not None and not self._outlives_reader

    def frame(self, track: Track) -> None:
        is_news = track.scene != self._scene
        self._scene = track.scene
        if not self._segments and (self._as_json or is_news):
            self._print(track, f"{track.time:8.1f} s")

    def stay(self, stay: Segment) -> None:
        if self._segments:
            self._print(stay, f"{stay.start:8.1f} s to {stay.end:8.1f} s")

    def _print(self, answer: Track | Segment, when: str) -> None:
        try:
            if self._as_json:
                say_json(answer.to_dict())
            else:
                say(f"{when}  {answer.scene:<20} {answer.confidence:.0%}")
        except OutputError as error:
            self.problem = self.problem or error
