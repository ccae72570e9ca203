"""whichroom watch"""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress

import click

from whichroom.cli.options import checked_figure, json_option, source_options, with_recognizer
from whichroom.cli.output import progress_bar, say, say_json
from whichroom.recognizer import Recognizer
from whichroom.sources.frames import Frame
from whichroom.sources.opening import Source, open_source
from whichroom.storage import check_distinct
from whichroom.tracker import Tracker
from whichroom.tracking.track import Segment, Stays, Track


@click.command("watch")
@source_options
@with_recognizer
@click.option("--segments", is_flag=True, help="Print each stay in a room, not each frame.")
@click.option("--video", metavar="FILE.mp4", help="Write the video with the room on it.")
@click.option("--timeline", metavar="FILE.png", callback=checked_figure, help="Draw the stays.")
@json_option
def command(
    recognizer: Recognizer,
    source: str,
    fps: float | None,
    topic: str | None,
    poses: str | None,
    segments: bool,
    video: str | None,
    timeline: str | None,
    as_json: bool,
) -> None:
    """Follow a moving camera: a video, frame folder, bag, webcam number, stream URL or nao://HOST."""
    stays, kept = Stays(), []

    def finish(stay: Segment) -> None:
        if timeline:
            kept.append(stay)
        if segments and as_json:
            say_json(stay.to_dict())
        elif segments:
            say(f"{stay.start:8.1f} s to {stay.end:8.1f} s  {stay.scene:<20} {stay.confidence:.0%}")

    with ExitStack() as stack:
        annotate = None
        if video:
            from whichroom.plots.annotated_video import annotated_video

            check_distinct(video, source)
            annotate = stack.enter_context(annotated_video(video))
        opened = open_source(source, fps=fps, topic=topic, poses=poses)
        for frame, track in followed(recognizer, opened, pictures=bool(video)):
            is_news = stays.current is None or stays.current.scene != track.scene
            if ended := stays.add(track):
                finish(ended)
            if annotate:
                annotate(frame, track)
            if as_json and not segments:
                say_json(track.to_dict())
            elif is_news and not segments:
                say(f"{track.time:8.1f} s  {track.scene:<20} {track.confidence:.0%}")
    if stays.current:
        finish(stays.current)
    if timeline and kept:
        from whichroom.plots.walks import draw_timeline

        draw_timeline(kept, timeline)


def followed(recognizer: Recognizer, source: Source, pictures: bool = False) -> Iterator[tuple[Frame, Track]]:
    """Stopping is the normal end of a live source, so outputs are completed and a robot is unsubscribed."""
    pairs = Tracker(recognizer).follow(source, pictures=pictures)
    if not source.live:
        yield from progress_bar(pairs)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(pairs), suppress(KeyboardInterrupt):
        yield from pairs
